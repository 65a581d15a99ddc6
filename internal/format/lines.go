package format

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/voxkiln/voxkiln/internal/fault"
)

const longestLine = 4 << 20

// EachLine calls visit with each line of text, trimmed, whichever way lines end.
// It joins one that ends in a backslash to the next, and puts the line's number in a failure.
func EachLine(ctx context.Context, r io.Reader, visit func(line string) error) error {
	lines := bufio.NewScanner(Text(r))
	lines.Buffer(make([]byte, 64<<10), longestLine)
	lines.Split(splitLines)
	var pending string
	for number := 1; lines.Scan(); number++ {
		line := pending + strings.TrimSpace(lines.Text())
		if start, continued := strings.CutSuffix(line, `\`); continued && len(line) < 1<<14 && !strings.HasPrefix(line, "#") {
			pending = start + " "
			continue
		}
		if pending = ""; number%(1<<14) == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if err := visit(line); err != nil {
			return fault.Within(err, "line %d", number)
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
