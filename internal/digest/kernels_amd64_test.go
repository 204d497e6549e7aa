//go:build !purego

package digest

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// unmix returns the code that mixLane turns into a number, before it reduces that.
func unmix(x, first, second uint64) uint64 {
	unfold := func(x uint64, bits int) uint64 { return x ^ x>>bits ^ x>>(2*bits) }
	inverse := func(odd uint64) uint64 {
		guess := odd
		for range 5 {
			guess *= 2 - odd*guess
		}
		return guess
	}
	x = unfold(unfold(x, 29)*inverse(round3), 32) * inverse(round2)
	return unfold((unfold(x, 29)-second)*inverse(round1), 32) - first
}

func TestEveryKernelThatTheProcessorHasAgreesWithThePortableCode(t *testing.T) {
	s, random := salt{}.child("x"), rand.New(rand.NewPCG(3, 3))
	codes, as, bs := randomHashes(random, 1000), randomHashes(random, 1000), randomHashes(random, 1000)
	// Chance would never reach the edges of a reduction, or of a carry.
	for i, x := range []uint64{prime - 1, prime, prime + 1, math.MaxUint64, 0, 1 << 63} {
		codes[i] = Hash{unmix(x, s[0], s[2]), unmix(x, s[1], s[3])}
		if got := mixLane(codes[i].A, s[0], s[2]); got != reduce(x) {
			t.Fatalf("the code for %x mixes to %x", x, got)
		}
	}
	edges := []uint64{0, 1, 1<<32 - 1, 1 << 32, 1<<32 + 1, 1<<63 - 1, 1 << 63, prime - 1<<32, prime - 2, prime - 1}
	for i := range len(edges) * len(edges) {
		a, b := edges[i/len(edges)], edges[i%len(edges)]
		as[i], bs[i] = Hash{a, b}, Hash{b, a}
	}
	mixed, products := slices.Clone(codes), slices.Clone(as)
	mixPortably(mixed, &s)
	multiplyPortably(products, bs)

	had := hasAVX512
	defer func() { hasAVX512 = had }()
	for _, hasAVX512 = range []bool{had, false} {
		gotMixed, gotProducts := slices.Clone(codes), slices.Clone(as)
		mix(gotMixed, &s)
		Multiply(gotProducts, bs)
		if !slices.Equal(gotMixed, mixed) || !slices.Equal(gotProducts, products) {
			t.Errorf("they differ with AVX-512 %v and AVX2 %v", hasAVX512, hasAVX2)
		}
	}
}
