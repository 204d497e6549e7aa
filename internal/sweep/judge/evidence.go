package judge

import "lakesweep/internal/sweep/evidence"

// Evidence returns what was judged. It is nil if the run did not start, or if judging was abandoned.
func (o *Outcome) Evidence() *evidence.Evidence {
	if o.inquiry == nil {
		return nil
	}
	return o.inquiry.evidence
}
