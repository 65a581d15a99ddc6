// Package search finds assets by name and tag in a table in memory, and sorts and counts them. It knows nothing of stores.
package search

import (
	"bytes"
	"encoding/gob"
	"maps"
	"slices"
	"strings"
)

// An Entry is what a search knows of an asset.
type Entry struct {
	ID    string `json:"id"`
	State State  `json:"state,omitempty"`
	// Time is when it was published or deleted, in microseconds since 1970.
	Time      int64    `json:"time,omitempty"`
	SizeBytes int64    `json:"sizeBytes,omitempty"`
	GPUBytes  int64    `json:"gpuBytes,omitempty"`
	Tags      []string `json:"tags,omitempty"`
}

// A State says which searches find an asset.
type State uint8

// The states are stored by their numbers.
const (
	// Absent is an asset that no search finds, and no table holds.
	Absent State = iota
	// Published is an asset that readers get.
	Published
	// Deleted is an asset that can still be restored.
	Deleted
	// Unreadable is an asset of which only the id is known. It counts as published, and as having any tag that is asked for.
	Unreadable
)

// Equal reports whether two entries say the same.
func (e Entry) Equal(other Entry) bool {
	return e.ID == other.ID && e.State == other.State && e.Time == other.Time &&
		e.SizeBytes == other.SizeBytes && e.GPUBytes == other.GPUBytes && slices.Equal(e.Tags, other.Tags)
}

// A row never changes, so tables can share it.
type row struct {
	Entry
	name name
	// tagNumbers has the number of each of its tags, once. Counting those takes no hashing.
	tagNumbers []uint32
}

// A Table holds entries in the byte order of their ids. The zero value is empty. It may have many readers, or one writer.
type Table struct {
	rows []*row
	// tags has every tag that a row has had, and numbers the place of each in that.
	tags    []string
	numbers map[string]uint32
}

func (t *Table) newRow(e Entry) *row {
	r := &row{Entry: e, name: nameOf(e.ID)}
	r.Tags = slices.Clone(e.Tags)
	for i, tag := range e.Tags {
		number := t.number(tag)
		r.Tags[i] = t.tags[number] // Rows share its bytes.
		if !slices.Contains(r.tagNumbers, number) {
			r.tagNumbers = append(r.tagNumbers, number)
		}
	}
	return r
}

func (t *Table) number(tag string) uint32 {
	number, known := t.numbers[tag]
	if !known {
		if t.numbers == nil {
			t.numbers = map[string]uint32{}
		}
		number = uint32(len(t.tags))
		t.numbers[tag] = number
		t.tags = append(t.tags, tag)
	}
	return number
}

// find returns where an id is, or would be.
func (t *Table) find(id string) (at int, found bool) {
	return slices.BinarySearchFunc(t.rows, id, func(r *row, id string) int { return strings.Compare(r.ID, id) })
}

// Get returns an asset's entry, which is Absent if it has none.
func (t *Table) Get(id string) Entry {
	if at, found := t.find(id); found {
		return t.rows[at].Entry
	}
	return Entry{ID: id}
}

// Set adds, replaces or removes an entry.
func (t *Table) Set(e Entry) {
	switch at, found := t.find(e.ID); {
	case e.State == Absent && found:
		t.rows = slices.Delete(t.rows, at, at+1)
	case e.State == Absent:
	case found:
		t.rows[at] = t.newRow(e)
	default:
		t.rows = slices.Insert(t.rows, at, t.newRow(e))
	}
}

// Clone returns a table that later changes to t leave alone.
func (t *Table) Clone() *Table {
	return &Table{rows: slices.Clone(t.rows), tags: slices.Clip(t.tags), numbers: maps.Clone(t.numbers)}
}

// span returns where the ids that start with a prefix begin and end.
func (t *Table) span(prefix string) (from, to int) {
	from, _ = t.find(prefix)
	to, _ = t.find(prefix + "\xff") // UTF-8 has no such byte.
	return from, to
}

func (t *Table) under(prefix string) []*row {
	from, to := t.span(prefix)
	return t.rows[from:to]
}

// Differences returns, in order, the ids that start with a prefix and have other entries in one table than in the other.
func (t *Table) Differences(other *Table, prefix string) (ids []string) {
	for _, r := range slices.Concat(t.under(prefix), other.under(prefix)) {
		if !t.Get(r.ID).Equal(other.Get(r.ID)) {
			ids = append(ids, r.ID)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// entriesAtOnce bounds the memory that encoding and decoding take beside the table.
const entriesAtOnce = 1000

// Encode returns the table as a stream of gobs, each a list of entries.
func (t *Table) Encode() ([]byte, error) {
	var data bytes.Buffer
	encoder := gob.NewEncoder(&data)
	for rows := range slices.Chunk(t.rows, entriesAtOnce) {
		entries := make([]*Entry, len(rows))
		for i, r := range rows {
			entries[i] = &r.Entry
		}
		if err := encoder.Encode(entries); err != nil {
			return nil, err
		}
	}
	return data.Bytes(), nil
}

// Decode is the inverse of Encode.
func Decode(data []byte) (*Table, error) {
	t := &Table{}
	stream := bytes.NewReader(data)
	decoder := gob.NewDecoder(stream)
	for stream.Len() > 0 {
		var entries []Entry
		if err := decoder.Decode(&entries); err != nil {
			return nil, err
		}
		for _, e := range entries {
			t.rows = append(t.rows, t.newRow(e))
		}
	}
	return t, nil
}
