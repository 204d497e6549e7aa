// Package digest hashes rows by what their values mean, and sums them to a digest that merges in any order.
//
// A hash is two numbers modulo a 64-bit prime. Each cell gets a pseudo-random one from its value
// and its column's name, a row's hash is the product of its cells' hashes, and a digest is the sum
// of its rows' hashes. So a digest is a polynomial with a term for each distinct row, and two
// multisets of rows give different polynomials: no two rows can trade values unnoticed.
//
// The product has two more uses. A null counts as one, so a file that lacks a column has the digest of
// a file in which it is null. And a value that a folder gives to all of a file's rows is a common
// factor, which can be applied to the file's digest later, without reading the file again.
package digest

import (
	"encoding/binary"
	"math/bits"

	"github.com/zeebo/xxh3"
)

// Version is part of the key of every stored digest. Raise it when the same values would get another hash.
const Version = 3

// prime is 2^64 - 2^32 + 1, whose form makes reducing a product cheap.
const prime = 1<<64 - 1<<32 + 1

// Hash is two independent lanes, each less than the prime. It is no array, which Go would keep out of registers.
type Hash struct{ A, B uint64 }

// One is the hash of a null, and of a row of nulls. Lanes are in Montgomery's form, where one is 2^64.
var One = Hash{1<<32 - 1, 1<<32 - 1}

// Times multiplies two hashes.
func (h Hash) Times(other Hash) Hash {
	return Hash{multiplyLane(h.A, other.A), multiplyLane(h.B, other.B)}
}

// Plus adds two hashes.
func (h Hash) Plus(other Hash) Hash { return Hash{addLane(h.A, other.A), addLane(h.B, other.B)} }

// multiplyLane returns a times b over 2^64, modulo the prime.
func multiplyLane(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	m, carry := bits.Add64(lo, lo<<32, 0)
	product, borrow := bits.Sub64(hi, m-m>>32-carry, 0)
	return product + prime&-borrow
}

func addLane(a, b uint64) uint64 {
	sum, borrow := bits.Sub64(a, prime-b, 0)
	return sum + prime&-borrow
}

// Digest stands for a multiset of rows. The zero value stands for none.
type Digest struct {
	_    struct{} `cbor:",toarray"`
	Rows int64
	Sum  Hash
}

// Add takes in some rows' hashes.
func (d *Digest) Add(rows []Hash) {
	d.Rows += int64(len(rows))
	d.Sum = d.Sum.Plus(Sum(rows))
}

// Merge takes in other rows, each with further cells whose product is the factor.
func (d *Digest) Merge(other Digest, factor Hash) {
	d.Rows += other.Rows
	d.Sum = d.Sum.Plus(other.Sum.Times(factor))
}

// Sum adds hashes up.
func Sum(hashes []Hash) Hash {
	var a, b, carriesA, carriesB, carry uint64
	for i := range hashes {
		a, carry = bits.Add64(a, hashes[i].A, 0)
		carriesA += carry
		b, carry = bits.Add64(b, hashes[i].B, 0)
		carriesB += carry
	}
	// Each carry is worth 2^64, which is 2^32 - 1 modulo the prime.
	return Hash{reduce(a), reduce(b)}.Plus(Hash{carriesA<<32 - carriesA, carriesB<<32 - carriesB})
}

func reduce(x uint64) uint64 { return min(x, x-prime) }

// salt makes the hashes of one column, or one step of hashing, independent of all others.
// It has a word for each lane before the first round of mixing, and another before the second.
type salt [4]uint64

func (s salt) child(name string) salt {
	var text []byte
	for _, word := range s {
		text = binary.LittleEndian.AppendUint64(text, word)
	}
	text = append(text, name...)
	first, second := xxh3.Hash128(append(text, 0)), xxh3.Hash128(append(text, 1))
	return salt{first.Lo, first.Hi, second.Lo, second.Hi}
}

// The odd multipliers of the three rounds of mixing. The vector code has them too.
const (
	round1 = 0xbf58476d1ce4e5b9
	round2 = 0x94d049bb133111eb
	round3 = 0xd6e8feb86659fd93
)

func mixLane(x, first, second uint64) uint64 {
	x += first
	x = (x^x>>32)*round1 + second
	x = (x ^ x>>29) * round2
	x = (x ^ x>>32) * round3
	return reduce(x ^ x>>29)
}

// mixPortably turns codes into hashes. A code is any 128 bits that stand for one value.
func mixPortably(codes []Hash, s *salt) {
	for i := range codes {
		code := &codes[i]
		code.A, code.B = mixLane(code.A, s[0], s[2]), mixLane(code.B, s[1], s[3])
	}
}

func multiplyPortably(products, factors []Hash) {
	for i := range factors[:len(products)] {
		product, factor := &products[i], &factors[i]
		product.A, product.B = multiplyLane(product.A, factor.A), multiplyLane(product.B, factor.B)
	}
}

// Fill returns n copies of a hash, in a buffer if that has room.
func Fill(buffer []Hash, n int, h Hash) []Hash {
	buffer = sized(buffer, n)
	if n > 0 {
		buffer[0] = h
	}
	for done := 1; done < n; done *= 2 {
		copy(buffer[done:], buffer[:done])
	}
	return buffer
}

func sized(buffer []Hash, n int) []Hash {
	if cap(buffer) < n {
		return make([]Hash, n, n+n/4)
	}
	return buffer[:n]
}

// Count returns the sum of n ones, for n below 2^32.
func Count(n int) Hash { return Hash{uint64(n) * One.A, uint64(n) * One.B} }
