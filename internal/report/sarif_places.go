package report

import (
	"cmp"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"lakesweep/internal/finding"
	"lakesweep/internal/outcome"
)

// sarifPlaces gives each result a location. GitHub refuses a whole file for one result that
// has none, or whose address is a bucket's. It also takes a new path for a new alert.
type sarifPlaces struct {
	run *outcome.Run
	// contract is empty if there is none.
	contract, lake url.URL
}

func newSARIFPlaces(run *outcome.Run) sarifPlaces {
	places := sarifPlaces{run: run, lake: sarifAddress(run.Target)}
	if run.Contract != "" {
		places.contract = sarifAddress(run.Contract)
	}
	return places
}

// sarifAddress gives a file's path within its repository, or else within the working folder. A
// location in a bucket or a catalog becomes a relative path such as s3/bucket/prefix.
func sarifAddress(location string) url.URL {
	if scheme, rest, isURL := strings.Cut(location, "://"); isURL {
		// A URL's query may hold a credential.
		rest, _, _ = strings.Cut(rest, "?")
		return url.URL{Path: path.Join(scheme, rest)}
	}
	if !filepath.IsAbs(location) {
		return url.URL{Path: filepath.ToSlash(location)}
	}
	working, _ := os.Getwd() // without it, the address is absolute
	root := repositoryOf(working)
	// A lake's location has its links resolved, and the working folder may not.
	resolved, _ := filepath.EvalSymlinks(root)
	for _, folder := range []string{root, resolved} {
		if below, err := filepath.Rel(folder, location); err == nil && filepath.IsLocal(below) {
			return url.URL{Path: filepath.ToSlash(below)}
		}
	}
	return url.URL{Scheme: "file", Path: path.Join("/", filepath.ToSlash(location))}
}

// repositoryOf returns the root of the Git checkout that a folder is in, or else the folder.
func repositoryOf(folder string) string {
	for at := folder; at != filepath.Dir(at); at = filepath.Dir(at) {
		if _, err := os.Stat(filepath.Join(at, ".git")); err == nil {
			return at
		}
	}
	return folder
}

func (p *sarifPlaces) ofRun() []sarifLocation {
	return []sarifLocation{newSARIFLocation(cmp.Or(p.contract, p.lake), 1)}
}

// ofFinding points to the contract, at the line of the column or its table, or else to the table's folder.
func (p *sarifPlaces) ofFinding(f *finding.Finding) []sarifLocation {
	address, line := p.contract, 1
	if p.run.Contract == "" {
		address = p.lake
		address.Path = path.Join(address.Path, f.Table)
	} else if p.run.ContractLine != nil {
		line = max(p.run.ContractLine(f.Table, f.Column), 1)
	}
	location := newSARIFLocation(address, line)
	for _, part := range []sarifLogicalLocation{{f.Table, "table"}, {f.Column, "column"}} {
		if part.Name != "" {
			location.Logical = append(location.Logical, part)
		}
	}
	return []sarifLocation{location}
}

func newSARIFLocation(address url.URL, line int) (location sarifLocation) {
	location.Physical.Artifact.URI = cmp.Or(address.String(), ".")
	location.Physical.Region.StartLine = line
	return location
}
