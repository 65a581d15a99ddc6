package server

import (
	"strings"
	"testing"
)

func TestAnUploadHasNothingOfTheOneWhoseFileItReuses(t *testing.T) {
	r := newTusRig(t, nil)
	long := strings.Repeat("x", 4<<20)
	r.patch(204, r.create("id=long", len(long)), 0, long)
	r.wantJob(r.patch(204, r.create("id=short", 5), 0, "short"), "short")
	resumed := r.create("id=resumed", 10)
	r.patch(204, resumed, 0, "first")
	r.wantJob(r.patch(204, resumed, 5, " part"), "first part")
}
