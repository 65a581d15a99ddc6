package catalog

import (
	"errors"
	"fmt"
	"strings"

	"github.com/voxkiln/voxkiln/internal/service/store"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

var (
	errLater     = errors.New("a later release wrote it")
	errMisplaced = errors.New("it holds a record that belongs under another key")
)

// An UnreadableError names a record that is damaged or wrong, or in a later format.
type UnreadableError struct {
	Key     string
	cause   error
	version store.Version
	// legible says that the record can be decoded, and is wrong.
	legible bool
	// remedy, if it is set, replaces the usual one.
	remedy string
}

// Asset returns the id of the asset whose published manifest the record is, or "".
func (e *UnreadableError) Asset() string {
	if !strings.HasPrefix(e.Key, manifestPrefix) {
		return ""
	}
	return assetOf(e.Key)
}

func (e *UnreadableError) damaged() bool { return !errors.Is(e.cause, errLater) }

// lossOf reports whether a read found its record damaged or missing, and the version by which to replace it.
func lossOf(err error) (store.Version, bool) {
	if broken, ok := errors.AsType[*UnreadableError](err); ok {
		return broken.version, broken.damaged()
	}
	return store.Absent, errors.Is(err, ErrNotFound)
}

// missingRecord describes a record that others show should be there.
func missingRecord(key string) *UnreadableError {
	return &UnreadableError{Key: key, cause: errors.New("it is missing")}
}

// Fault says what is the matter.
func (e *UnreadableError) Fault() string {
	state := "cannot be read"
	if e.legible {
		state = "is wrong"
	}
	if asset := e.Asset(); asset != "" {
		return fmt.Sprintf("the manifest of %q, in %q, %s (%v)", asset, e.Key, state, e.cause)
	}
	return fmt.Sprintf("the record %q %s (%v)", e.Key, state, e.cause)
}

// Remedy says what to do about it.
func (e *UnreadableError) Remedy() string {
	switch {
	case e.remedy != "":
		return e.remedy
	case !e.damaged():
		return "upgrade voxkiln"
	case e.Asset() != "":
		return "run 'voxkiln verify --repair'; if that cannot mend it, " +
			"delete the asset, and after that upload it again or roll it back to a revision's number"
	}
	return "run 'voxkiln verify --repair'"
}

func (e *UnreadableError) Error() string { return e.Fault() + ": " + e.Remedy() }

// Problem returns the error as the API reports it.
func (e *UnreadableError) Problem() *voxkilnv1.Problem {
	return e.problem(e.Remedy())
}

// problem follows the fault with a remedy, or with what was done.
func (e *UnreadableError) problem(sequel string) *voxkilnv1.Problem {
	valid := func(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
	return &voxkilnv1.Problem{Asset: valid(e.Asset()), File: e.Key, Message: valid(e.Fault() + ": " + sequel)}
}
