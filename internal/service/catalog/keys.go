package catalog

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"net/url"
	"path"
	"strconv"
	"strings"
	"time"
)

const (
	sourcePrefix    = "sources/"
	artifactPrefix  = "artifacts/"
	headPrefix      = "heads/"
	manifestPrefix  = "manifests/"
	copyPrefix      = "copies/"
	revisionPrefix  = "revisions/"
	jobPrefix       = "jobs/"
	openPrefix      = "open/"
	requestPrefix   = "requests/"
	resultPrefix    = "results/"
	batchPrefix     = "batches/"
	batchItemPrefix = "batch-items/"
	uploadPrefix    = "uploads/"
	doomedPrefix    = "doomed/"
)

func isHex(text string, digits int) bool {
	return len(text) == digits && strings.Trim(text, "0123456789abcdef") == ""
}

// isID reports whether text has the form of NewID's.
func isID(text string) bool { return isHex(text, 24) }

func headKey(asset string) string     { return headPrefix + escapeID(asset) + ".json" }
func manifestKey(asset string) string { return manifestPrefix + escapeID(asset) + ".json" }
func copyKey(asset string) string     { return copyPrefix + escapeID(asset) + ".json" }

func historyPrefix(asset string) string { return revisionPrefix + escapeID(asset) + ".revisions/" }

func revisionKey(asset string, revision uint32) string {
	return fmt.Sprintf("%s%010d.json", historyPrefix(asset), revision)
}

func digestKey(prefix, text string) string {
	return fmt.Sprintf("%s%x.json", prefix, sha256.Sum256([]byte(text)))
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

var unescaper = strings.NewReplacer("/id-", "", "_", "%", "~", "%")

// assetOf is the inverse of manifestKey, copyKey, headKey and revisionKey.
func assetOf(key string) string {
	_, escaped, _ := strings.Cut(key, "/id-")
	escaped, _, _ = strings.Cut(escaped, ".")
	id, _ := url.PathUnescape(unescaper.Replace(escaped))
	return id
}

// numberOf returns the number in the key of a revision or a sheet, or 0.
func numberOf(key string) uint32 {
	number, _ := strconv.ParseUint(strings.TrimSuffix(path.Base(key), ".json"), 10, 32)
	return uint32(number)
}

// idOf is the inverse of jobKey and batchKey. It returns "" for a key that neither gives.
func idOf(key string) string {
	_, id, _ := strings.Cut(strings.TrimSuffix(key, ".json"), "-")
	if !isID(id) {
		return ""
	}
	return id
}

// jobTimeDigits is the length of the time, in microseconds, that starts a job's id.
const jobTimeDigits = 14

// NewID returns an id for a job or a batch, which sorts by the time. The clock only orders listings and queues.
func NewID() string {
	var random [5]byte
	_, _ = rand.Read(random[:]) // It never fails.
	return fmt.Sprintf("%0*x%x", jobTimeDigits, time.Now().UnixMicro(), random)
}

func jobKey(id string) string   { return newestFirst(jobPrefix, id) }
func batchKey(id string) string { return newestFirst(batchPrefix, id) }

// batchJobsPrefix starts the key of each job of a batch, as their ids have the batch's time.
func batchJobsPrefix(id string) string {
	return strings.TrimSuffix(jobKey(id), id[jobTimeDigits:]+".json")
}

// newestFirst starts a key with the complement of the id's time, because a store lists only in rising order.
func newestFirst(prefix, id string) string {
	const digits = "0123456789abcdef"
	countdown := make([]byte, jobTimeDigits)
	for i := range countdown {
		countdown[i] = digits[15-strings.IndexByte(digits, id[i])]
	}
	return fmt.Sprintf("%s%s-%s.json", prefix, countdown, id)
}

// timeOf returns when NewID made an id.
func timeOf(id string) time.Time {
	microseconds, _ := strconv.ParseInt(id[:jobTimeDigits], 16, 64)
	return time.UnixMicro(microseconds)
}
