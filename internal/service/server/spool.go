package server

import (
	"fmt"
	"io"
	"os"

	"github.com/voxkiln/voxkiln/internal/base/reuse"
	"github.com/voxkiln/voxkiln/internal/service/catalog"
)

// A spool is an upload on disk. Its file may go on past what has been written to it, with an earlier upload's bytes.
type spool struct {
	file *os.File
	blob catalog.Blob
	// named says that the file could not be removed while it was open.
	named bool
}

// spareSpool is shared by the process, as the temporary folder is.
var spareSpool reuse.Slot[*os.File]

func newSpool() (*spool, error) {
	if file, ok := spareSpool.Take(); ok {
		return &spool{file: file}, nil
	}
	file, err := os.CreateTemp("", "voxkiln-upload-")
	if err != nil {
		return nil, fmt.Errorf("spool the upload: %w", err)
	}
	// Where an open file can be removed, a crash then leaves nothing.
	return &spool{file: file, named: os.Remove(file.Name()) != nil}, nil
}

func (sp *spool) discard() {
	_ = sp.file.Close()
	if sp.named {
		_ = os.Remove(sp.file.Name())
	}
}

// release ends a spool that has served its purpose. Unless that failed, perhaps for lack of space, the next upload may have its file.
func (sp *spool) release(failure error) {
	if failure != nil || sp.named {
		sp.discard()
		return
	}
	size, err := sp.file.Seek(0, io.SeekEnd)
	if err == nil {
		_, err = sp.file.Seek(0, io.SeekStart)
	}
	if err != nil {
		sp.discard()
		return
	}
	spareSpool.Keep(sp.file, size, func(file *os.File) { _ = file.Close() })
}
