package finding

import (
	"slices"
	"strings"
)

// Aspect is one of the things that a run can prove of a lake's rows.
type Aspect string

// The aspects.
const (
	Shapes     Aspect = "shapes"
	Counts     Aspect = "counts"
	Statistics Aspect = "statistics"
	Values     Aspect = "values"
)

// Aspects lists them in the order of a report, the weakest first.
var Aspects = [...]Aspect{Shapes, Counts, Statistics, Values}

// disproofs holds what a broken rule speaks against, by the rule's id or else its family.
var disproofs = map[string][]Aspect{
	string(PartitionInconsistent): {Shapes},
	string(PartitionLayout):       nil,
	"partition":                   {Counts},
	// With these, the files that were compared are not those that a query would read.
	string(TableFormat):            {Counts, Statistics, Values},
	string(TableFileMissing):       {Counts, Statistics, Values},
	string(TableLog):               {Counts, Statistics, Values},
	"table":                        nil,
	string(FileNonconforming):      nil,
	string(StatsAbsent):            nil,
	"stats":                        {Statistics},
	"quantile":                     {Statistics},
	"rows":                         {Values},
	string(PageCount):              {Counts},
	string(PageChecksum):           {Values},
	"page":                         nil,
	string(CatalogPartitionSchema): {Shapes},
	string(CatalogFileSchema):      {Shapes},
	string(CatalogFileExtra):       {Shapes},
	string(CatalogSerde):           {Shapes},
	string(CatalogChoice):          {Shapes},
	"catalog":                      nil,
}

// Disproves reports whether rows that break the rule cannot be said to be proved in some aspect.
// A rule that the table does not know is about shapes, as most are.
func (r Rule) Disproves(aspect Aspect) bool {
	family, _, _ := strings.Cut(string(r), ".")
	for _, key := range []string{string(r), family} {
		if aspects, known := disproofs[key]; known {
			return slices.Contains(aspects, aspect)
		}
	}
	return aspect == Shapes
}
