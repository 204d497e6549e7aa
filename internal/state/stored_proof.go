package state

import (
	"lakesweep/internal/finding"
	"lakesweep/internal/outcome"
)

// These are parts of storedRun.

type storedProof struct {
	Total  storedAmount  `json:"total"`
	Listed bool          `json:"listed"`
	Claims []storedClaim `json:"claims"`
}

type storedAmount struct {
	Rows           int64 `json:"rows"`
	UncountedFiles int64 `json:"uncounted_files"`
}

type storedClaim struct {
	Aspect         string       `json:"aspect"`
	Checked        bool         `json:"checked"`
	Proved         storedAmount `json:"proved"`
	Failing        storedAmount `json:"failing"`
	Accepted       storedAmount `json:"accepted"`
	Sampled        storedAmount `json:"sampled"`
	Uncompared     storedAmount `json:"uncompared"`
	ColumnsLeftOut int64        `json:"columns_left_out"`
}

type storedLimit struct {
	Kind    string   `json:"kind"`
	Summary string   `json:"summary"`
	Items   []string `json:"items"`
}

func storeProof(proof *outcome.Proof) *storedProof {
	if proof == nil {
		return nil
	}
	claims := convertAll(proof.Claims, func(c outcome.Claim) storedClaim {
		return storedClaim{
			Aspect:         string(c.Aspect),
			Checked:        c.Checked,
			Proved:         storedAmount(c.Proved),
			Failing:        storedAmount(c.Failing),
			Accepted:       storedAmount(c.Accepted),
			Sampled:        storedAmount(c.Sampled),
			Uncompared:     storedAmount(c.Uncompared),
			ColumnsLeftOut: c.ColumnsLeftOut,
		}
	})
	return &storedProof{Total: storedAmount(proof.Total), Listed: proof.Listed, Claims: claims}
}

func restoreProof(stored *storedProof) *outcome.Proof {
	if stored == nil {
		return nil
	}
	claims := convertAll(stored.Claims, func(c storedClaim) outcome.Claim {
		return outcome.Claim{
			Aspect:         finding.Aspect(c.Aspect),
			Checked:        c.Checked,
			Proved:         outcome.Amount(c.Proved),
			Failing:        outcome.Amount(c.Failing),
			Accepted:       outcome.Amount(c.Accepted),
			Sampled:        outcome.Amount(c.Sampled),
			Uncompared:     outcome.Amount(c.Uncompared),
			ColumnsLeftOut: c.ColumnsLeftOut,
		}
	})
	return &outcome.Proof{Total: outcome.Amount(stored.Total), Listed: stored.Listed, Claims: claims}
}

func storeAspect(aspect finding.Aspect) string { return string(aspect) }

func restoreAspect(stored string) finding.Aspect { return finding.Aspect(stored) }

func storeLimit(l outcome.Limit) storedLimit {
	return storedLimit{Kind: string(l.Kind), Summary: l.Summary, Items: l.Items}
}

func restoreLimit(l storedLimit) outcome.Limit {
	return outcome.Limit{Kind: outcome.LimitKind(l.Kind), Summary: l.Summary, Items: l.Items}
}
