package iceberg

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"
	"strconv"

	"lakesweep/internal/badrequest"
	"lakesweep/internal/format/codec"
	"lakesweep/internal/profile"
	"lakesweep/internal/source/tablelog"
	"lakesweep/internal/words"
)

const (
	newestFormat = 3
	// maxMetadata is the size of the largest metadata file that is read, once expanded.
	maxMetadata = 256 << 20
)

var errHugeMetadata = profile.TooLarge.Errorf(
	"the metadata file expands to more than %s: expire the table's old snapshots", words.Bytes(maxMetadata))

// metadata is what a sweep needs of a *.metadata.json file.
type metadata struct {
	FormatVersion int    `json:"format-version"`
	Location      string `json:"location"`
	ViewUUID      string `json:"view-uuid"`
	Properties    struct {
		NameMapping string `json:"schema.name-mapping.default"`
	} `json:"properties"`

	Schemas         []schema `json:"schemas"`
	CurrentSchemaID int64    `json:"current-schema-id"`
	Specs           []spec   `json:"partition-specs"`
	// Format 1 may have these in place of the lists.
	OnlySchema *schema     `json:"schema"`
	OnlySpec   []specField `json:"partition-spec"`

	Snapshots         []snapshot `json:"snapshots"`
	CurrentSnapshotID int64      `json:"current-snapshot-id"`
	Refs              map[string]struct {
		SnapshotID int64  `json:"snapshot-id"`
		Type       string `json:"type"`
	} `json:"refs"`

	// everySource holds the columns of all schemas, once a spec has needed a dropped one.
	everySource map[int32]sourceColumn
}

type snapshot struct {
	ID           int64  `json:"snapshot-id"`
	SchemaID     *int64 `json:"schema-id"`
	ManifestList string `json:"manifest-list"`
	// Manifests takes the place of a manifest list in some tables of format 1.
	Manifests []string `json:"manifests"`
	KeyID     string   `json:"key-id"`
	Summary   struct {
		DataFiles       json.RawMessage `json:"total-data-files"`
		DeleteFiles     json.RawMessage `json:"total-delete-files"`
		EqualityDeletes json.RawMessage `json:"total-equality-deletes"`
	} `json:"summary"`
}

// noSnapshot is the current snapshot's id in a table that has none.
const noSnapshot = -1

func parseMetadata(file *io.SectionReader) (*metadata, error) {
	text, err := readExpanded(file)
	if err != nil {
		return nil, err
	}
	m := &metadata{CurrentSnapshotID: noSnapshot}
	// A field of an unexpected type does not stop the others, so a newer format is still named as the cause.
	err = json.NewDecoder(bytes.NewReader(text)).Decode(m)
	switch {
	case m.FormatVersion > newestFormat:
		return nil, profile.Unsupported.Errorf(
			"the table has Iceberg's format %d, and Lakesweep reads 1 to %d", m.FormatVersion, newestFormat)
	case len(bytes.TrimSpace(text)) == 0:
		return nil, profile.Empty.Errorf("the metadata file is empty")
	case err != nil:
		return nil, err
	case m.FormatVersion < 1 || m.Location == "":
		return nil, profile.Corrupt.Errorf("the metadata file lacks its format-version or its location")
	}
	if len(m.Schemas) == 0 && m.OnlySchema != nil {
		m.Schemas, m.CurrentSchemaID = []schema{*m.OnlySchema}, m.OnlySchema.ID
	}
	if len(m.Specs) == 0 {
		m.Specs = []spec{{Fields: m.OnlySpec}}
	}
	return m, nil
}

// readExpanded returns a file's bytes, decompressed if they are gzip, whatever its name says.
func readExpanded(file *io.SectionReader) ([]byte, error) {
	stored, err := tablelog.ReadWhole(file, maxMetadata)
	if err != nil {
		return nil, err
	}
	compression, compressed := codec.Detect(stored)
	if !compressed {
		return stored, nil
	}
	expanded, err := compression.Open(bytes.NewReader(stored), len(stored))
	if err != nil {
		return nil, err
	}
	defer expanded.Close()
	text, err := io.ReadAll(io.LimitReader(expanded, maxMetadata+1))
	if len(text) > maxMetadata {
		return nil, errHugeMetadata
	}
	return text, err
}

func (m *metadata) snapshotByID(id int64) *snapshot {
	i := slices.IndexFunc(m.Snapshots, func(s snapshot) bool { return s.ID == id })
	if i < 0 {
		return nil
	}
	return &m.Snapshots[i]
}

// knows returns a bad request unless the table has the wanted snapshot, branch or tag.
func (m *metadata) knows(wanted string) error {
	_, isRef := m.Refs[wanted]
	id, err := strconv.ParseInt(wanted, 10, 64)
	if wanted == "" || isRef || err == nil && m.snapshotByID(id) != nil {
		return nil
	}
	var newestFirst []string
	for _, s := range slices.Backward(m.Snapshots) {
		newestFirst = append(newestFirst, strconv.FormatInt(s.ID, 10))
	}
	if newestFirst == nil {
		return badrequest.Errorf("the table has no snapshot %q, nor any other", wanted)
	}
	return badrequest.Errorf("the table has no snapshot, branch or tag %q: its snapshots, newest first, are %s",
		wanted, words.List(newestFirst, 5))
}

// choose returns a snapshot that the table knows, and the id of the schema that a query of it would have.
// The table itself and its branches have the current schema. A snapshot or a tag has the one of its day.
func (m *metadata) choose(wanted string) (chosen *snapshot, schemaID int64, err error) {
	id, keepsSchema := m.CurrentSnapshotID, false
	ref, isRef := m.Refs[wanted]
	switch {
	case isRef:
		id, keepsSchema = ref.SnapshotID, ref.Type != "branch"
	case wanted != "":
		id, _ = strconv.ParseInt(wanted, 10, 64)
		keepsSchema = true
	}
	chosen = m.snapshotByID(id)
	switch {
	case chosen == nil && id != noSnapshot:
		return nil, 0, profile.Corrupt.Errorf("the metadata file points at the snapshot %d, which it does not list", id)
	case chosen == nil:
		return nil, m.CurrentSchemaID, nil
	case chosen.KeyID != "":
		return nil, 0, errEncrypted
	case chosen.ManifestList == "" && chosen.Manifests == nil:
		return nil, 0, profile.Corrupt.Errorf("the snapshot %d has no manifest list", id)
	case keepsSchema && chosen.SchemaID != nil:
		return chosen, *chosen.SchemaID, nil
	}
	return chosen, m.CurrentSchemaID, nil
}
