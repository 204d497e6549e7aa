//go:build !purego

package digest

import "golang.org/x/sys/cpu"

var (
	hasAVX2   = cpu.X86.HasAVX2
	hasAVX512 = cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ
)

// inVectors returns how many of n hashes the vector code takes. The widest register holds four.
func inVectors(n int) int {
	if !hasAVX2 && !hasAVX512 {
		return 0
	}
	return n &^ 3
}

func mix(codes []Hash, s *salt) {
	n := inVectors(len(codes))
	switch {
	case n > 0 && hasAVX512:
		mixAVX512(&codes[0], n, s)
	case n > 0:
		mixAVX2(&codes[0], n, s)
	}
	mixPortably(codes[n:], s)
}

// Multiply multiplies each product by its factor.
func Multiply(products, factors []Hash) {
	factors = factors[:len(products)]
	n := inVectors(len(products))
	switch {
	case n > 0 && hasAVX512:
		multiplyAVX512(&products[0], &factors[0], n)
	case n > 0:
		multiplyAVX2(&products[0], &factors[0], n)
	}
	multiplyPortably(products[n:], factors[n:])
}

//go:noescape
func mixAVX512(codes *Hash, n int, s *salt)

//go:noescape
func multiplyAVX512(products, factors *Hash, n int)

//go:noescape
func mixAVX2(codes *Hash, n int, s *salt)

//go:noescape
func multiplyAVX2(products, factors *Hash, n int)
