package catalog

import (
	"crypto/rand"
	"fmt"
	"regexp"
	"strings"
	"time"
)

const (
	sourcePrefix   = "sources/"
	artifactPrefix = "artifacts/"
	headPrefix     = "heads/"
	manifestPrefix = "manifests/"
	revisionPrefix = "revisions/"
	jobPrefix      = "jobs/"
	openPrefix     = "open/interactive/"
)

var (
	sha256Pattern = regexp.MustCompile(`^[0-9a-f]{64}$`)
	jobIDPattern  = regexp.MustCompile(`^[0-9a-f]{24}$`)
)

func headKey(asset string) string     { return headPrefix + escapeID(asset) + ".json" }
func manifestKey(asset string) string { return manifestPrefix + escapeID(asset) + ".json" }

func revisionKey(asset string, revision uint32) string {
	return fmt.Sprintf("%s%s.revisions/%010d.json", revisionPrefix, escapeID(asset), revision)
}

// escapeID turns an asset id into key segments. A byte outside a-z becomes "_"
// or "~" and two hex digits, which keeps both the order of ids and their
// prefixes. Each segment starts with "id-", so that none is a device's name on
// Windows. The result holds no ".", so a suffix with one ends the id.
func escapeID(id string) string {
	const segmentBytes = 200
	var escaped []byte
	for _, b := range []byte(id) {
		switch {
		case b < 'a':
			escaped = fmt.Appendf(escaped, "_%02x", b)
		case b > 'z':
			escaped = fmt.Appendf(escaped, "~%02x", b)
		default:
			escaped = append(escaped, b)
		}
	}
	var key strings.Builder
	for len(escaped) > segmentBytes {
		fmt.Fprintf(&key, "id-%s/", escaped[:segmentBytes])
		escaped = escaped[segmentBytes:]
	}
	fmt.Fprintf(&key, "id-%s", escaped)
	return key.String()
}

// jobTimeDigits is the length of the time, in microseconds, that starts a job's id.
const jobTimeDigits = 14

// newJobID returns an id that sorts by now. The clock only orders listings.
func newJobID(now time.Time) string {
	var random [5]byte
	_, _ = rand.Read(random[:]) // It never fails.
	return fmt.Sprintf("%0*x%x", jobTimeDigits, now.UnixMicro(), random)
}

// jobKey starts with the complement of the id's time, because a store lists
// only in rising order and people want the newest job first.
func jobKey(id string) string {
	const digits = "0123456789abcdef"
	countdown := make([]byte, jobTimeDigits)
	for i := range countdown {
		countdown[i] = digits[15-strings.IndexByte(digits, id[i])]
	}
	return fmt.Sprintf("%s%s-%s.json", jobPrefix, countdown, id)
}
