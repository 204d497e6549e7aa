package decode

import (
	"io"

	"lakesweep/internal/format/codec"
	"lakesweep/internal/format/input"
	"lakesweep/internal/format/parquet/page"
	"lakesweep/internal/format/pieces"
)

// largestHeader allows for the long statistics of old writers.
const largestHeader = 16 << 20

// pages reads one chunk's pages in turn.
type pages struct {
	file        *input.File
	memory      *memory
	compression codec.Block
	// window holds the bytes from at on. The chunk stops at end.
	at, end, readAhead int64
	window, buffer     []byte
	// fetcher, if there is one, has the bytes after the window.
	fetcher *pieces.Fetcher
}

// peek returns at least the next n bytes, or all that are left. They last until it is called again.
func (p *pages) peek(n int64) ([]byte, error) {
	n = min(n, p.end-p.at)
	if int64(len(p.window)) >= n {
		return p.window, nil
	}
	if err := p.memory.resize(&p.buffer, min(max(n, p.readAhead), p.end-p.at)); err != nil {
		return nil, err
	}
	p.buffer = p.buffer[:min(int64(cap(p.buffer)), p.end-p.at)]
	kept := copy(p.buffer, p.window)
	p.window = p.buffer
	if p.fetcher != nil {
		_, err := io.ReadFull(p.fetcher, p.buffer[kept:])
		return p.window, err
	}
	_, err := p.file.ReadAt(p.buffer[kept:], p.at+int64(kept))
	return p.window, err
}

// next returns the next page's header, and its body as it is stored.
func (p *pages) next() (header page.Header, stored []byte, err error) {
	for size := int64(256); ; size *= 16 {
		data, err := p.peek(size)
		if err != nil {
			return header, nil, err
		}
		if header.Parse(data, p.at) {
			break
		}
		if size >= min(largestHeader, p.end-p.at) {
			return header, nil, damage("has a page whose header does not parse")
		}
	}
	if header.End() > p.end {
		return header, nil, damage("has a page that ends after the column does")
	}
	size := header.End() - p.at
	data, err := p.peek(size)
	if err != nil {
		return header, nil, err
	}
	p.at, p.window = header.End(), data[size:]
	return header, data[header.HeaderSize:size], nil
}

var errCompression = damage("has a page that does not decompress")

// expand decompresses some stored bytes into a buffer. A library's error is not
// passed on, since it may quote the bytes.
func (p *pages) expand(buffer *[]byte, stored []byte, size int64) ([]byte, error) {
	if size == 0 {
		return nil, nil
	}
	if !p.compression.CanExpand(stored, int64(len(stored)), size) {
		return nil, errCompression
	}
	if err := p.memory.resize(buffer, size); err != nil {
		return nil, err
	}
	if err := p.compression.ExpandExactly(*buffer, stored); err != nil {
		return nil, errCompression
	}
	return *buffer, nil
}
