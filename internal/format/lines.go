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

	"github.com/voxkiln/voxkiln/internal/fault"
)

const longestLine = 4 << 20

// EachLine calls visit with each line of text, trimmed, whichever way lines end.
// Its bytes are as Text gives them. It joins one that ends in a backslash to the
// next, and puts the line's number in a failure.
func EachLine(ctx context.Context, r io.Reader, visit func(line string) error) error {
	lines := bufio.NewScanner(io.MultiReader(Text(r), strings.NewReader("\n\n"))) // The last line may be continued too.
	lines.Buffer(make([]byte, 4<<10), longestLine)
	lines.Split(splitLines)
	var line []byte
	for number, unchecked := 1, 0; lines.Scan(); number++ {
		line = append(line, bytes.TrimSpace(lines.Bytes())...)
		if len(line) > longestLine {
			return Malformed("line %d is over %d bytes long", number, longestLine)
		}
		if continues(line, bytes.TrimSpace(lines.Bytes())) {
			line[len(line)-1] = ' '
			continue
		}
		if err := visit(string(bytes.TrimSpace(line))); err != nil {
			return fault.Within(err, "line %d", number)
		}
		unchecked += 1 + len(line)
		line = line[:0]
		if unchecked > 1<<16 {
			if err := ctx.Err(); err != nil {
				return err
			}
			unchecked = 0
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return Malformed("a line is over %d bytes long", longestLine)
	}
	return lines.Err()
}

// continues reports whether a line goes on after its last part so far. In text that is not
// UTF-8, a backslash may be half of a letter, as in Shift JIS, and must not swallow the next line.
func continues(line, last []byte) bool {
	return bytes.HasSuffix(last, []byte(`\`)) && line[0] != '#' && utf8.Valid(last)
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
	if NotUTF8(word) {
		return 0, fault.Malformed("save the file as UTF-8", "%.32q is not a number, and its encoding is not UTF-8", word)
	}
	return 0, Malformed("%.32q is not a number", word)
}

// Numbers reads at least that many into a slice that it reuses.
func Numbers(into []float64, words []string, least int) ([]float64, error) {
	into = into[:0]
	for _, word := range words {
		x, err := Number(word)
		if err != nil {
			return nil, err
		}
		into = append(into, x)
	}
	if len(into) < least {
		return nil, Malformed("it has %d numbers, where %d are needed", len(into), least)
	}
	return into, nil
}
