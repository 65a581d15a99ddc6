package catalog

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/voxkiln/voxkiln/internal/service/store"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// formatVersion rises when an earlier build would misread a record. New fields
// do not need that.
const formatVersion = 1

// A stamp is the part that all records share.
type stamp struct {
	format int
	// serial counts writes, so that a record's store.Version never repeats.
	serial uint64
	// token tells a writer that the write it finds is its own.
	token string
	// others holds the fields of later builds, which a rewrite keeps.
	others map[string]json.RawMessage
}

func (s *stamp) stamped() *stamp { return s }

// fields maps the names in a record's JSON to pointers into it.
type fields map[string]any

// A record is a pointer to a T that is stored as JSON. One that is of no use without
// some field has a method hollow, which reports that the field is absent. One that has
// a method expendable counts as missing when an update finds it damaged. One that names itself
// has a method fits, which reports whether it belongs under a key.
type record[T any] interface {
	*T
	stamped() *stamp
	fields() fields
}

func allFields[T any, R record[T]](r R) fields {
	all := r.fields()
	s := r.stamped()
	all["formatVersion"] = &s.format
	all["serial"] = &s.serial
	all["writeToken"] = &s.token
	return all
}

func encode[T any, R record[T]](r R) ([]byte, error) {
	all := allFields(r)
	for name, value := range r.stamped().others {
		all[name] = value
	}
	return json.Marshal(all)
}

func decode[T any, R record[T]](data []byte) (R, error) {
	r := R(new(T))
	s := r.stamped()
	if err := json.Unmarshal(data, &s.others); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(s.others["formatVersion"], &s.format); err != nil || s.format < formatVersion {
		return nil, errors.New("it has no format version")
	} else if s.format > formatVersion {
		return nil, fmt.Errorf("%w: its format version is %d, and this build reads %d", errLater, s.format, formatVersion)
	}
	for name, field := range allFields(r) {
		if value, ok := s.others[name]; ok {
			if err := json.Unmarshal(value, field); err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			delete(s.others, name)
		}
	}
	if holder, ok := any(r).(interface{ hollow() bool }); ok && holder.hollow() {
		return nil, errors.New("its content is missing")
	}
	return r, nil
}

// read returns the record under key, and the version to swap it by.
func read[T any, R record[T]](ctx context.Context, s store.Store, key string) (R, store.Version, error) {
	data, version, err := s.Get(ctx, key)
	if err != nil {
		return nil, store.Absent, storeError(err)
	}
	r, err := decode[T, R](data)
	if err != nil {
		return nil, store.Absent, &UnreadableError{Key: key, cause: err, version: version}
	}
	if named, ok := any(r).(interface{ fits(key string) bool }); ok && !named.fits(key) {
		return nil, store.Absent, &UnreadableError{Key: key, cause: errMisplaced, version: version, legible: true}
	}
	return r, version, nil
}

// write stores a record that has one possible content, or whose last writer may win.
func write[T any, R record[T]](ctx context.Context, s store.Store, key string, r R) error {
	r.stamped().format = formatVersion
	data, err := encode(r)
	if err != nil {
		return fmt.Errorf("encode the record %q: %w", key, err)
	}
	return storeError(s.Put(ctx, key, bytes.NewReader(data), int64(len(data))))
}

// replace puts r in the place of one version of a record that is damaged or missing. If another has done so first, theirs stays.
func replace[T any, R record[T]](ctx context.Context, s store.Store, key string, r R, lost store.Version) error {
	r.stamped().format = formatVersion
	r.stamped().token = rand.Text()
	if _, err := swap(ctx, s, key, r, lost); !errors.Is(err, store.ErrConflict) {
		return err
	}
	return nil
}

// swap writes r as it is stamped, or returns store.ErrConflict if the key no longer has the old version.
func swap[T any, R record[T]](ctx context.Context, s store.Store, key string, r R, old store.Version) (store.Version, error) {
	data, err := encode(r)
	if err != nil {
		return store.Absent, fmt.Errorf("encode the record %q: %w", key, err)
	}
	version, err := s.Swap(ctx, key, data, old)
	if errors.Is(err, store.ErrConflict) {
		return store.Absent, err
	}
	return version, storeError(err)
}

// errUnchanged lets a change end an update without a write.
var errUnchanged = errors.New("the record needs no change")

// update applies change to the record under key, or to an empty one, and writes
// it by compare-and-swap. After losing a race it starts again, so change may run
// many times. It returns the record as stored.
func update[T any, R record[T]](ctx context.Context, s store.Store, key string, change func(r R, found bool) error) (R, error) {
	token := rand.Text()
	for {
		r, version, err := read[T, R](ctx, s, key)
		found := err == nil
		_, expendable := any(r).(interface{ expendable() })
		if lost, ok := lossOf(err); ok && (expendable || lost == store.Absent) {
			r = new(T)
			version = lost
		} else if err != nil {
			return nil, err
		}
		stamp := r.stamped()
		if stamp.token == token {
			return r, nil // The conflict was with this write, whose response was lost.
		}
		if err := change(r, found); errors.Is(err, errUnchanged) {
			return r, nil
		} else if err != nil {
			return nil, err
		}
		stamp.format = formatVersion
		stamp.serial++
		stamp.token = token
		if _, err := swap(ctx, s, key, r, version); err == nil {
			return r, nil
		} else if !errors.Is(err, store.ErrConflict) {
			return nil, err
		}
	}
}

// A nestedField stores one record, or nil, in another.
type nestedField[T any, R record[T]] struct{ record *R }

func nested[T any, R record[T]](r *R) *nestedField[T, R] { return &nestedField[T, R]{r} }

func (f *nestedField[T, R]) MarshalJSON() ([]byte, error) {
	if *f.record == nil {
		return []byte("null"), nil
	}
	return encode(*f.record)
}

func (f *nestedField[T, R]) UnmarshalJSON(data []byte) (err error) {
	if string(data) != "null" {
		*f.record, err = decode[T, R](data)
	}
	return err
}

// A messageField stores a protobuf message in the JSON that the API uses.
type messageField[M proto.Message] struct{ message *M }

func message[M proto.Message](m *M) *messageField[M] { return &messageField[M]{m} }

func (f *messageField[M]) MarshalJSON() ([]byte, error) {
	if !(*f.message).ProtoReflect().IsValid() {
		return []byte("null"), nil
	}
	return voxkilnv1.EncodeJSON(*f.message)
}

func (f *messageField[M]) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	*f.message = (*f.message).ProtoReflect().New().Interface().(M)
	return voxkilnv1.DecodeJSON(data, *f.message)
}
