package report

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	_ "embed" // the page, its style and its script
	"encoding/base64"
	"io"
	"slices"
	"strings"
	"sync"

	template "github.com/DataDog/datadog-agent/pkg/template/html"

	"lakesweep/internal/finding"
	"lakesweep/internal/outcome"
	"lakesweep/internal/words"
)

// htmlMaxBytes is the largest size of a page, so that it can be attached anywhere. Only what
// limits a pass can make it larger.
const htmlMaxBytes = 1_900_000

// These cap the lists of a page. If very long names still make it too large, they are halved until it fits.
const (
	htmlFindings   = 400
	htmlRows       = 200
	htmlGridRows   = 2000
	htmlLimitItems = 40
	htmlMaps       = 24
	htmlSchemas    = 12
	htmlTrends     = 24
)

var (
	//go:embed html.tmpl
	htmlSource string
	//go:embed html.css
	htmlStyle string
	//go:embed html.js
	htmlScript string
)

// htmlTemplate uses a copy of html/template that cannot call methods. The original can call any, so the linker
// would keep all those of every SDK, which is a quarter of the program. Give the page a function in place of one.
var htmlTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"name":               func(text string) string { return boundedText(text, 240) },
		"prose":              func(text string) string { return boundedText(text, 1000) },
		"whole":              words.Printable,
		"table":              func(name string) string { return boundedText(tablePhrase(name), 120) },
		"number":             words.Number[int64],
		"length":             words.Number[int],
		"count":              words.Count[int64],
		"nothingProved":      func() string { return nothingProved },
		"quarantineExamples": quarantineExamples,
		"footnote":           footnoteOf,
		"utc":                utcPhrase,
		"extent":             extentPhrase,
		"between":            rangePhrase,
		"cause":              causePhrase,
		"earlier":            earlierReadings,
		"reading":            readingPhrase,
		"writers":            func(writers []string) string { return words.List(writers, maxExamples) },
		"examples":           firstExamples[string],
		"causes":             firstExamples[finding.Cause],
		"more":               func(list interface{ More() int }) int { return list.More() },
		"gridOf":             func(p *htmlPage, rows []tableRow) htmlGrid { return htmlGrid{p.Grid, rows} },
		"figures":            htmlGrid.Figures,
		"title":              tableRow.Title,
		"remark":             tableRow.Remark,
		"proved":             tableRow.ProvedPhrase,
		"phrase":             finding.Reading.Phrase,
		"curves":             (*htmlTrend).Curves,
		"summary":            (*finding.Finding).Summary,
	}).Parse(htmlSource))
})

// htmlList is the part of a list that the page shows.
type htmlList[T any] struct {
	Shown []T
	Total int
}

func newHTMLList[T any](items []T, limit int) htmlList[T] {
	shown, _ := capList(items, limit)
	return htmlList[T]{shown, len(items)}
}

// More counts what is left out.
func (l htmlList[T]) More() int { return l.Total - len(l.Shown) }

func (l *htmlList[T]) halve() { l.Shown = l.Shown[:len(l.Shown)/2] }

type htmlTable struct {
	outcome.Table
	Worst    finding.Severity
	findings []*finding.Finding
}

// htmlPage is what html.tmpl shows.
type htmlPage struct {
	Run                 *outcome.Run
	Kind, Summary       string
	LakeFacts, RunFacts []fact

	Claims []claim
	Limits []limit
	Grid   *tableGrid
	Notes  []string
	// Folded is set once the rest of the page has been made to fit.
	Folded []limit

	Tables          htmlList[tableRow]
	Findings, Fixed htmlList[*finding.Finding]
	Quarantine      htmlList[outcome.Quarantined]
	Maps            htmlList[*htmlMap]
	Schemas         htmlList[*htmlSchema]
	Charts          htmlList[*htmlChart]
	Trends          htmlList[*htmlTrend]

	Style      template.CSS
	Script     template.JS
	ScriptHash string
}

// htmlGrid is some rows of the grid of tables.
type htmlGrid struct {
	*tableGrid
	Rows []tableRow
}

// writeHTML writes one page that loads nothing else. Only its filter needs JavaScript.
func writeHTML(w io.Writer, run *outcome.Run) error {
	page := newHTMLPage(run)
	var out bytes.Buffer
	for {
		if err := htmlTemplate().Execute(&out, page); err != nil {
			return err
		}
		if out.Len() <= htmlMaxBytes {
			page.addLimitsInFull()
			return htmlTemplate().Execute(w, page)
		}
		out.Reset()
		page.halveLists()
	}
}

// addLimitsInFull adds what may be of any length.
func (p *htmlPage) addLimitsInFull() {
	p.Folded = foldedLimits(p.Limits)
	p.Tables.Shown = slices.Concat(p.Tables.Shown, p.Grid.limitingAPass(p.Grid.All[len(p.Tables.Shown):]))
}

func (p *htmlPage) halveLists() {
	// The charts of tables with nothing to show go before anything else does.
	if n := len(p.Charts.Shown); n > 0 && !p.Charts.Shown[n-1].HasOdd() {
		p.Charts.Shown = p.Charts.Shown[:n*3/4]
		return
	}
	lists := []interface{ halve() }{
		&p.Findings, &p.Fixed, &p.Tables, &p.Quarantine, &p.Maps, &p.Schemas, &p.Trends, &p.Charts,
	}
	for _, list := range lists {
		list.halve()
	}
}

func newHTMLPage(run *outcome.Run) *htmlPage {
	findings := worstFirst(run.Findings)
	tables := htmlTables(run, findings)
	// A browser hashes the script with Unix line ends, however it was checked out.
	script := strings.ReplaceAll(htmlScript, "\r\n", "\n")
	hash := sha256.Sum256([]byte(script))
	page := &htmlPage{
		Run:        run,
		Kind:       htmlRunKind(run),
		Summary:    verdictPhrase(run),
		LakeFacts:  lakeFacts(run),
		Claims:     claimsOf(run),
		Limits:     limitsOf(run, htmlLimitItems),
		Notes:      shortened(notesOf(run), htmlLimitItems),
		Grid:       newTableGrid(run),
		RunFacts:   slices.Concat([]fact{proseFact("Lake", sizePhrase(run))}, listingFacts(run), runFacts(run)),
		Findings:   newHTMLList(findings, htmlFindings),
		Fixed:      newHTMLList(worstFirst(run.Fixed), htmlRows),
		Quarantine: newHTMLList(run.Quarantine, htmlRows),
		Style:      template.CSS(htmlStyle),
		Script:     template.JS(script),
		ScriptHash: base64.StdEncoding.EncodeToString(hash[:]),
	}
	page.Tables = newHTMLList(page.Grid.All, htmlGridRows)
	if run.Details != nil {
		page.addCharts(tables)
		page.Charts = newHTMLCharts(run.Details, tables)
	}
	return page
}

// addCharts adds the partition maps, schemas and quantile charts of the worst tables.
func (p *htmlPage) addCharts(tables []htmlTable) {
	p.Maps.Total, p.Schemas.Total = len(tables), len(tables)
	drawn, _ := capList(tables, htmlMaps)
	var trends []*htmlTrend
	for _, table := range drawn {
		partitionMap := newHTMLMap(table, p.Run.Details.Partitions(table.Name))
		if len(partitionMap.Columns) > 0 {
			p.Maps.Shown = append(p.Maps.Shown, partitionMap)
		}
		if len(p.Schemas.Shown) < htmlSchemas {
			if schema := newHTMLSchema(p.Run, table, partitionMap.keys); schema != nil {
				p.Schemas.Shown = append(p.Schemas.Shown, schema)
			}
		}
		for _, trend := range p.Run.Details.Trends(table.Name) {
			if len(trend.Times) > 0 {
				trends = append(trends, newHTMLTrend(partitionMap, trend))
			}
		}
	}
	slices.SortStableFunc(trends, func(a, b *htmlTrend) int { return cmp.Compare(b.Worst, a.Worst) })
	p.Trends = newHTMLList(trends, htmlTrends)
}

// htmlTables gives each table its findings, and puts the worst tables first.
func htmlTables(run *outcome.Run, findings []*finding.Finding) []htmlTable {
	byTable := map[string][]*finding.Finding{}
	for _, f := range findings {
		byTable[f.Table] = append(byTable[f.Table], f)
	}
	tables := make([]htmlTable, len(run.Tables))
	for i, table := range run.Tables {
		tables[i] = htmlTable{Table: table, findings: byTable[table.Name]}
		if len(tables[i].findings) > 0 {
			tables[i].Worst = tables[i].findings[0].Severity
		}
	}
	slices.SortStableFunc(tables, func(a, b htmlTable) int { return cmp.Compare(b.Worst, a.Worst) })
	return tables
}

func htmlRunKind(run *outcome.Run) string {
	switch {
	case run.Command != "sweep" && run.Command != "":
		return run.Command
	case run.Source != "":
		return "cutover, against its source"
	case run.Contract != "":
		return "sweep, against a contract"
	}
	return "sweep, against its own history"
}
