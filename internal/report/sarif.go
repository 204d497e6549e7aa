package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"lakesweep/internal/finding"
	"lakesweep/internal/outcome"
	"lakesweep/internal/words"
)

// sarifMaxResults is as many as GitHub shows of one run.
const sarifMaxResults = 5000

// incompleteRule gives an incomplete run a result, since a reader of SARIF takes none for a pass.
var incompleteRule = finding.Spec{
	Rule:    "run.incomplete",
	Default: finding.Fail,
	When:    "Not everything in scope could be judged, so the lake did not pass, whatever else was found.",
	Advice:  "Remove each cause that the message gives, and run again.",
}

var sarifLevels = map[finding.Severity]string{finding.Fail: "error", finding.Warn: "warning", finding.Info: "note"}

var sarifBaselineStates = map[string]string{finding.New: "new", finding.Known: "unchanged"}

// writeSARIF writes SARIF 2.1.0, keeping to what GitHub's code scanning accepts.
func writeSARIF(w io.Writer, run *outcome.Run) error {
	log := &sarifWriter{run: run, places: newSARIFPlaces(run), seen: map[string]int{}}
	log.Tool.Driver = sarifDriver{Name: "Lakesweep", Version: run.Version, Rules: []sarifRule{}}
	log.Results = []sarifResult{}
	log.Properties = sarifRunProperties{
		run.Verdict, run.RunID, run.Target, run.Source, run.Scope, run.Proof, run.Limits,
	}

	reasons := incompleteReasons(run)
	invocation := sarifInvocation{Successful: len(reasons) == 0}
	if len(reasons) > 0 {
		log.addIncomplete(reasons)
	}
	for _, reason := range reasons {
		invocation.Notifications = append(invocation.Notifications, sarifNotification{"error", sarifMessageOf(reason)})
	}
	findings, more := capList(worstFirst(run.Findings), sarifMaxResults-len(log.Results))
	for _, f := range findings {
		log.addFinding(f)
	}
	if more > 0 {
		text := fmt.Sprintf("The mildest %s are not in this file.", words.Count(more, "finding"))
		invocation.Notifications = append(invocation.Notifications, sarifNotification{"warning", sarifMessageOf(text)})
	}
	log.Invocations = []sarifInvocation{invocation}
	return EncodeJSON(w, sarifLog{Schema: sarifSchema, Version: "2.1.0", Runs: []sarifRun{log.sarifRun}})
}

type sarifWriter struct {
	sarifRun
	run    *outcome.Run
	places sarifPlaces
	// seen counts the results that have had each fingerprint.
	seen map[string]int
}

func (s *sarifWriter) addIncomplete(reasons []string) {
	paragraphs := append([]string{"This run is incomplete, which is not a pass."}, reasons...)
	for _, l := range s.run.Limits {
		if l.Kind == outcome.LimitQuarantine {
			paragraphs = append(paragraphs, "In quarantine: "+strings.Join(l.Items, ", "))
		}
	}
	result := sarifResult{Level: "error", Message: sarifMessageOf(paragraphs...), Locations: s.places.ofRun()}
	s.add(incompleteRule, finding.Identity{Rule: incompleteRule.Rule}, result)
}

func (s *sarifWriter) addFinding(f *finding.Finding) {
	paragraphs := []string{f.Message}
	if f.Table != "" {
		paragraphs[0] = "Table " + f.Table + ": " + f.Message
	}
	for _, detail := range findingFacts(f) {
		paragraphs = append(paragraphs, detail.Name+": "+detail.Value)
	}
	result := sarifResult{
		Level:         sarifLevels[f.Severity],
		Message:       sarifMessageOf(paragraphs...),
		Locations:     s.places.ofFinding(f),
		BaselineState: sarifBaselineStates[f.Status],
	}
	if s.run.Fails(f) {
		result.Level = "error"
	}
	id := f.Identity()
	if f.Waiver != "" {
		result.Suppressions = []sarifSuppression{{Kind: "external", Status: "accepted", Justification: f.Waiver}}
		// A waiver may cover only some partitions, and the rest must not pass for the same alert.
		id.Rule += " waived"
	}
	spec, _ := f.Rule.Spec()
	spec.Rule = f.Rule
	s.add(spec, id, result)
}

// add gives a result its rule, and a fingerprint that does not change with its files, its line or its wording.
func (s *sarifWriter) add(spec finding.Spec, id finding.Identity, result sarifResult) {
	rules := &s.Tool.Driver.Rules
	result.RuleID = spec.Rule
	result.RuleIndex = slices.IndexFunc(*rules, func(r sarifRule) bool { return r.ID == spec.Rule })
	if result.RuleIndex < 0 {
		result.RuleIndex, *rules = len(*rules), append(*rules, newSARIFRule(spec))
	}
	hash := fmt.Sprintf("%016x", id.ID())
	s.seen[hash]++
	// GitHub reads no other key, and would otherwise merge the findings of one rule on one line.
	result.Fingerprints = map[string]string{"primaryLocationLineHash": fmt.Sprintf("%s:%d", hash, s.seen[hash])}
	s.Results = append(s.Results, result)
}

func newSARIFRule(spec finding.Spec) sarifRule {
	help := []string{spec.When, "What to do: " + spec.Advice}
	if spec.Rule != incompleteRule.Rule {
		help = append(help, "If it is intended, waive it in the policy: --out FILE.yaml proposes the narrowest waiver.")
	}
	first, _, _ := strings.Cut(spec.When, ". ")
	return sarifRule{
		ID:               spec.Rule,
		ShortDescription: sarifMessage{Text: sarifBraces.Replace(strings.TrimSuffix(first, "."))},
		FullDescription:  sarifMessage{Text: sarifBraces.Replace(spec.When)},
		Help:             sarifMessageOf(help...),
		Default:          sarifConfiguration{Level: sarifLevels[spec.Default]},
		Properties:       sarifRuleProperties{Tags: []string{"data"}},
	}
}

var (
	// Braces mark a placeholder in any message, and [a](b) is a link even in plain text.
	sarifBraces = strings.NewReplacer("{", "{{", "}", "}}")
	sarifLinks  = strings.NewReplacer("](", `]\(`)
)

func sarifMessageOf(paragraphs ...string) sarifMessage {
	var text, markdown []string
	for _, paragraph := range paragraphs {
		text = append(text, sarifLinks.Replace(boundedText(paragraph, 4*maxTextWidth)))
		markdown = append(markdown, markdownWhole(words.Clip(paragraph, 4*maxTextWidth)))
	}
	return sarifMessage{
		Text:     sarifBraces.Replace(strings.Join(text, "\n")),
		Markdown: sarifBraces.Replace(strings.Join(markdown, "\n\n")),
	}
}
