package server

import (
	"bytes"
	"io"
	"net/http"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/sync/semaphore"
)

// leastCompressed is about a packet, below which nothing is gained.
const leastCompressed = 1400

// compressing bounds the memory and the cores that encoders take. While it is full, files go as they are.
var compressing = semaphore.NewWeighted(int64(2 * runtime.GOMAXPROCS(0)))

type encoder interface {
	io.WriteCloser
	Reset(io.Writer)
}

// A coding is a Content-Encoding, at its fastest level and on one core.
//
// It stands in place of gzhttp, which uses the same encoders, for what it sends and not for CPU time. With zstd, four of the
// corpus's six .vox files are 33 to 48% smaller than at gzhttp's settings, which takes about a quarter off a 1 MB download at
// 100 Mbit/s. That costs up to twice the CPU time, and with gzip the two are equal. gzhttp also cannot answer HEAD or
// If-None-Match for a coding's own ETag, read "*" in Accept-Encoding, or bound its encoders.
type coding struct {
	name     string
	encoders sync.Pool
}

// codings are in order of preference. Their constructors fail only for a wrong option.
var codings = []*coding{
	{"zstd", sync.Pool{New: func() any {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20),
			zstd.WithAllLitEntropyCompression(true)) // Floats seldom repeat, but their bytes are skewed.
		return e
	}}},
	{"gzip", sync.Pool{New: func() any {
		e, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed)
		return e
	}}},
}

// negotiate returns the coding that an Accept-Encoding weighs highest, or nil for none.
func negotiate(accepted string) (best *coding) {
	weights := map[string]float64{}
	for entry := range strings.SplitSeq(strings.ToLower(accepted), ",") {
		name, parameter, _ := strings.Cut(entry, ";")
		weight := 1.0
		if q, found := strings.CutPrefix(strings.TrimSpace(parameter), "q="); found {
			weight, _ = strconv.ParseFloat(q, 64) // A malformed weight refuses its coding.
		}
		weights[strings.TrimSpace(name)] = weight
	}
	most := 0.0
	for _, c := range codings {
		weight, named := weights[c.name]
		if !named {
			weight = weights["*"]
		}
		if weight > most && weight >= weights["identity"] {
			best = c
			most = weight
		}
	}
	return best
}

// serve streams content through an encoder, and leaves conditions and HEAD to net/http.
func (c *coding) serve(w http.ResponseWriter, r *http.Request, content *peeked) {
	out := &encodedWriter{ResponseWriter: w, coding: c}
	http.ServeContent(out, r, "", time.Time{}, content)
	if out.encoder == nil {
		return
	}
	if out.written != content.size || out.encoder.Close() != nil {
		// With no Content-Length, a clean end would let a cache keep the part as the whole.
		panic(http.ErrAbortHandler)
	}
	out.encoder.Reset(nil)
	c.encoders.Put(out.encoder)
}

type encodedWriter struct {
	http.ResponseWriter
	coding  *coding
	encoder encoder
	written int64
}

func (w *encodedWriter) WriteHeader(status int) {
	if status == http.StatusOK {
		w.Header().Set("Content-Encoding", w.coding.name)
		w.Header().Del("Content-Length")
		w.Header().Del("Accept-Ranges")
	}
	w.ResponseWriter.WriteHeader(status)
}

func (w *encodedWriter) Write(p []byte) (int, error) {
	if w.encoder == nil {
		w.encoder = w.coding.encoders.Get().(encoder)
		w.encoder.Reset(w.ResponseWriter)
	}
	n, err := w.encoder.Write(p)
	w.written += int64(n)
	return n, err
}

// A peeked file keeps the first bytes that were read, since going back costs S3 another request.
type peeked struct {
	body         io.ReadSeeker
	head         []byte
	size, offset int64
}

const pngMagic = "\x89PNG"

func peek(body io.ReadSeeker, size int64) (*peeked, error) {
	p := &peeked{body: body, head: make([]byte, min(size, int64(len(pngMagic)))), size: size}
	_, err := io.ReadFull(body, p.head)
	return p, err
}

func (p *peeked) compressible() bool {
	return p.size >= leastCompressed && !bytes.Equal(p.head, []byte(pngMagic))
}

func (p *peeked) Read(into []byte) (int, error) {
	if p.offset >= int64(len(p.head)) {
		return p.body.Read(into)
	}
	n := copy(into, p.head[p.offset:])
	p.offset += int64(n)
	return n, nil
}

// Seek takes only the start or the end as its origin, as http.ServeContent does.
func (p *peeked) Seek(offset int64, whence int) (int64, error) {
	if whence == io.SeekEnd {
		offset += p.size
	}
	p.offset = offset
	_, err := p.body.Seek(max(offset, int64(len(p.head))), io.SeekStart)
	return offset, err
}
