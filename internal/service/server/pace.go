package server

import (
	"io"
	"net/http"
	"time"
)

// paceBytes must pass, in either direction, for each Config.Patience that the server spends waiting on a client.
const paceBytes = 32 << 10

// A pacer cuts off a client that is too slow. Time in which the server is busy, or has nothing to say, does not count.
type pacer struct {
	patience time.Duration
	deadline func(time.Time) error
	waited   time.Duration
	bytes    int
	// alarm cuts the client off, and then sends on rung. Over HTTP/2, to set a
	// deadline for each move would take longer than the move.
	alarm *time.Timer
	rung  chan struct{}
}

func (p *pacer) arm() {
	if p.alarm != nil {
		p.alarm.Reset(p.patience - p.waited)
		return
	}
	p.rung = make(chan struct{})
	p.alarm = time.AfterFunc(p.patience, func() {
		_ = p.deadline(time.Unix(1, 0)) // It fails only once the connection has.
		p.rung <- struct{}{}
	})
}

func (p *pacer) pace(move func() (int, error)) (int, error) {
	start := time.Now()
	p.arm()
	n, err := move()
	if !p.alarm.Stop() {
		<-p.rung // The deadline must not be set once the handler has returned.
	}
	p.waited += time.Since(start)
	p.bytes += n
	if p.bytes >= paceBytes {
		p.waited, p.bytes = 0, 0
	}
	return n, err
}

type pacedBody struct {
	io.ReadCloser
	pacer
}

func (b *pacedBody) Read(p []byte) (int, error) {
	return b.pace(func() (int, error) { return b.ReadCloser.Read(p) })
}

type pacedWriter struct {
	http.ResponseWriter
	pacer
}

func (w *pacedWriter) Write(p []byte) (written int, err error) {
	for first := true; err == nil && (first || written < len(p)); first = false {
		var n int
		n, err = w.pace(func() (int, error) { return w.ResponseWriter.Write(p[written:min(len(p), written+2*paceBytes)]) })
		written += n
	}
	return written, err
}

// Flush starts the allowance anew, since a client that has taken everything is not behind.
func (w *pacedWriter) Flush() {
	_, _ = w.pace(func() (int, error) { return paceBytes, http.NewResponseController(w.ResponseWriter).Flush() })
}

func (s *service) paced(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		control := http.NewResponseController(w)
		if r.ContentLength != 0 {
			r = r.WithContext(r.Context()) // net/http looks at the type of the original's body.
			r.Body = &pacedBody{r.Body, pacer{patience: s.Patience, deadline: control.SetReadDeadline}}
		}
		next.ServeHTTP(&pacedWriter{w, pacer{patience: s.Patience, deadline: control.SetWriteDeadline}}, r)
		// net/http goes on to send what is buffered, and to skip what is left of the body.
		_ = control.SetWriteDeadline(time.Now().Add(s.Patience))
		if r.ContentLength != 0 && r.ProtoMajor == 1 {
			_ = control.SetReadDeadline(time.Now().Add(time.Second))
		}
	})
}
