package server

import (
	"bytes"
	"crypto/rand"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestABodyThatTheStoreCutsShortDoesNotEndCleanly(t *testing.T) {
	data := make([]byte, 1<<20)
	_, _ = rand.Read(data)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if content, err := peek(bytes.NewReader(data), 2<<20); err == nil {
			negotiate("gzip").serve(w, r, content)
		}
	}))
	defer server.Close()
	response, err := http.Get(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if got, err := io.ReadAll(response.Body); err == nil {
		t.Errorf("%d bytes of 2 MiB passed for the whole", len(got))
	}
}
