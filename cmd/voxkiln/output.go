package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"

	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// output sends results to stdout, and progress and errors to stderr.
type output struct {
	stdout, stderr io.Writer
	json           bool
}

// printf writes part of a result. Pass users' text through plain first.
func (o *output) printf(format string, args ...any) {
	_, _ = fmt.Fprintf(o.stdout, format, args...)
}

// notef writes a line for the person watching, which is no part of the result.
func (o *output) notef(format string, args ...any) {
	_, _ = fmt.Fprintf(o.stderr, format+"\n", args...)
}

// printJSON writes a protobuf message, or any other value, as one line.
func (o *output) printJSON(value any) error {
	var line []byte
	var err error
	if message, ok := value.(proto.Message); ok {
		line, err = voxkilnv1.EncodeJSON(message)
	} else {
		line, err = json.Marshal(value)
	}
	if err == nil {
		_, err = o.stdout.Write(append(line, '\n'))
	}
	return err
}

// table writes rows in aligned columns, as plain text. The last cell of a short row runs on
// across the other columns, which text/tabwriter would align apart above and below it.
func (o *output) table(indent string, rows [][]string) {
	const gap = 3
	widths := map[int]int{}
	for _, row := range rows {
		for i := range len(row) - 1 {
			widths[i] = max(widths[i], utf8.RuneCountInString(plain(row[i]))+gap)
		}
	}
	for _, row := range rows {
		line := []byte(indent)
		for i, cell := range row {
			line = fmt.Appendf(line, "%-*s", widths[i], plain(cell))
		}
		o.printf("%s\n", bytes.TrimRight(line, " "))
	}
}

// listing prints rows under their heading, unless they have been printed as JSON.
func (o *output) listing(rows [][]string, none string) {
	switch {
	case o.json:
	case len(rows) == 1:
		o.notef("%s", none)
	default:
		o.table("", rows)
	}
}

// cutShort prints the rows that a listing gave before err, and returns err.
func (o *output) cutShort(rows [][]string, err error) error {
	if !o.json && len(rows) > 1 {
		o.table("", rows)
	}
	return err
}

// fail reports err, about input unless that is empty, and returns its exit code.
// With --json it also writes {"input", "failure"} as that input's result.
func (o *output) fail(input string, err error) int {
	code := exitCode(err)
	if exit, ok := errors.AsType[*exitError](err); ok && exit.cause == nil {
		return code
	}
	if interrupted(err) {
		err = errors.New("interrupted")
	}
	err = withRemedy(err)
	about := "voxkiln"
	if input != "" {
		about += ": " + input
	}
	o.notef("%s", plain(about+": "+err.Error()))
	if o.json {
		encoded, _ := voxkilnv1.EncodeJSON(failureOf(err))
		_ = o.printJSON(struct {
			Input   string          `json:"input,omitempty"`
			Failure json.RawMessage `json:"failure"`
		}{input, encoded})
	}
	return code
}

// failureOf gives any error the form of a failure.
func failureOf(err error) *voxkilnv1.Failure {
	if failure, ok := errors.AsType[*voxkilnv1.Failure](err); ok {
		return failure
	}
	return &voxkilnv1.Failure{Message: strings.ToValidUTF8(err.Error(), "\uFFFD")}
}

func interrupted(err error) bool { return errors.Is(err, context.Canceled) }

// plain escapes the characters with which text could drive a terminal.
func plain(text string) string {
	var safe strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}
