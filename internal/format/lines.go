package format

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/voxkiln/voxkiln/internal/fault"
)

const longestLine = 4 << 20

// Text reads a file as UTF-8, or as UTF-16 if a byte-order mark says so.
func Text(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// Name returns text as UTF-8. What is not that already is taken for Windows-1252, as older Windows tools write.
func Name(text string) string {
	if !utf8.ValidString(text) {
		text, _ = charmap.Windows1252.NewDecoder().String(text) // It has a character for every byte.
	}
	return text
}

// EachLine calls visit with each line of text, trimmed, whichever way lines end.
// It joins one that ends in a backslash to the next, and puts the line's number in a failure.
func EachLine(ctx context.Context, r io.Reader, visit func(line string) error) error {
	lines := bufio.NewScanner(io.MultiReader(Text(r), strings.NewReader("\n\n"))) // The last line may be continued too.
	lines.Buffer(make([]byte, 4<<10), longestLine)
	lines.Split(splitLines)
	var line []byte
	for number, unchecked := 1, 0; lines.Scan(); number++ {
		if line = append(line, bytes.TrimSpace(lines.Bytes())...); len(line) > longestLine {
			return Malformed("line %d is over %d bytes long", number, longestLine)
		}
		if last := len(line) - 1; last >= 0 && line[last] == '\\' && line[0] != '#' {
			line[last] = ' '
			continue
		}
		if err := visit(Name(string(bytes.TrimSpace(line)))); err != nil {
			return fault.Within(err, "line %d", number)
		}
		if unchecked, line = unchecked+1+len(line), line[:0]; unchecked > 1<<16 {
			if unchecked = 0; ctx.Err() != nil {
				return ctx.Err()
			}
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return Malformed("a line is over %d bytes long", longestLine)
	}
	return lines.Err()
}

func splitLines(data []byte, atEnd bool) (int, []byte, error) {
	switch at := bytes.IndexAny(data, "\r\n"); {
	case at >= 0 && data[at] == '\r' && at+1 < len(data) && data[at+1] == '\n':
		return at + 2, data[:at], nil
	case at >= 0 && (data[at] == '\n' || at+1 < len(data) || atEnd):
		return at + 1, data[:at], nil
	case atEnd && len(data) > 0:
		return len(data), data, nil
	}
	return 0, nil, nil
}

// Malformed refuses a file that only its exporter can put right.
func Malformed(format string, args ...any) error {
	return fault.Malformed("copy or export the file again", format, args...)
}

// Number reads one as exporters write it: some use their locale's decimal comma, or Windows' spelling of NaN.
func Number(word string) (float64, error) {
	x, err := strconv.ParseFloat(word, 64)
	if err == nil || errors.Is(err, strconv.ErrRange) {
		return x, nil
	}
	if x, err := strconv.ParseFloat(strings.Replace(word, ",", ".", 1), 64); err == nil && !strings.HasSuffix(word, ",") {
		return x, nil
	}
	if lower := strings.ToLower(word); strings.Contains(lower, "nan") || strings.Contains(lower, "1.#") {
		return strconv.ParseFloat("NaN", 64)
	}
	return 0, Malformed("%.32q is not a number", word)
}

// Numbers reads at least that many into a slice that it reuses.
func Numbers(into []float64, words []string, least int) ([]float64, error) {
	if into = into[:0]; len(words) < least {
		return nil, Malformed("it has %d numbers, where %d are needed", len(words), least)
	}
	for _, word := range words {
		x, err := Number(word)
		if err != nil {
			return nil, err
		}
		into = append(into, x)
	}
	return into, nil
}
