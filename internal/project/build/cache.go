package build

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/voxkiln/voxkiln/internal/base/checksum"
	"github.com/voxkiln/voxkiln/internal/outdir"
	"github.com/voxkiln/voxkiln/internal/project"
)

const (
	cacheFile = "cache"
	// coarsestClock is FAT's. A file that is younger could change again and keep its times.
	coarsestClock = 2 * time.Second
)

// A stamp changes whenever a file does.
type stamp struct {
	Size, Modified, Changed int64
	Inode                   uint64
}

type hashed struct {
	Stamp stamp
	Hash  string
}

// A search holds the lookups with which the asset that has a manifest's hash last found its side files.
type search struct {
	Manifest string
	Answers  map[string]string
}

type memo struct {
	// Hashes are by path, and the others by id.
	Hashes   map[string]hashed
	Searches map[string]search
	Packings map[string]packing
}

// A cache holds what saves time on this machine, and the lock that lets one build run at a time. To lose it changes no result.
type cache struct {
	folder outdir.Folder
	lock   *flock.Flock
	// complete says that the build saw every asset, so what it did not ask for can be forgotten.
	complete bool
	earlier  memo

	mu      sync.Mutex
	current memo
	changed bool
}

func openCache(ctx context.Context, dir string, waiting func()) (*cache, error) {
	dir = filepath.Join(dir, project.LocalFolder)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	c := &cache{
		folder: outdir.Folder{Path: dir}, lock: flock.New(filepath.Join(dir, "lock")),
		current: memo{map[string]hashed{}, map[string]search{}, map[string]packing{}},
	}
	locked, err := c.lock.TryLock()
	if err == nil && !locked {
		if waiting != nil {
			waiting()
		}
		_, err = c.lock.TryLockContext(ctx, 100*time.Millisecond)
	}
	if err != nil {
		return nil, fmt.Errorf("lock %s: %w", dir, err)
	}
	data, _ := os.ReadFile(filepath.Join(dir, cacheFile)) // One that is missing or damaged is empty.
	if gob.NewDecoder(bytes.NewReader(data)).Decode(&c.earlier) != nil {
		c.earlier = memo{}
		_ = c.folder.WriteFile(".gitignore", []byte("*\n"))
		c.changed = true
	}
	return c, nil
}

func (c *cache) close() {
	defer c.lock.Close()
	if !c.complete {
		addAbsent(c.current.Hashes, c.earlier.Hashes)
		addAbsent(c.current.Searches, c.earlier.Searches)
	}
	if len(c.current.Packings) == 0 { // A build asks for none.
		c.current.Packings = c.earlier.Packings
	}
	var data bytes.Buffer
	if c.changed && gob.NewEncoder(&data).Encode(c.current) == nil {
		_ = c.folder.WriteFile(cacheFile, data.Bytes()) // The next build is only slower without it.
	}
}

func addAbsent[V any](to, from map[string]V) {
	for key, value := range from {
		if _, has := to[key]; !has {
			to[key] = value
		}
	}
}

func (c *cache) lookupsOf(id string) (search, bool) {
	s, known := c.earlier.Searches[id]
	if known {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.current.Searches[id] = s
	}
	return s, known
}

func (c *cache) noteLookups(id string, s search) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if last := c.current.Searches[id]; last.Manifest != s.Manifest || !maps.Equal(last.Answers, s.Answers) {
		c.current.Searches[id] = s
		c.changed = true
	}
}

func (c *cache) notePacking(id string, p packing, changed bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.current.Packings[id] = p
	c.changed = c.changed || changed
}

// hash returns a file's SHA-256. It reads the file only if its stamp is new.
func (c *cache) hash(ctx context.Context, path string) (string, error) {
	now := time.Now()
	before, err := stampOf(path)
	if err != nil {
		return "", err
	}
	c.mu.Lock()
	known, ok := c.current.Hashes[path]
	if !ok {
		known, ok = c.earlier.Hashes[path]
	}
	if ok = ok && known.Stamp == before; ok {
		c.current.Hashes[path] = known
	}
	c.mu.Unlock()
	if ok {
		return known.Hash, nil
	}
	hash, err := hashFile(ctx, path)
	if err == nil && now.Sub(time.Unix(0, before.Changed)) > coarsestClock {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.current.Hashes[path] = hashed{before, hash}
		c.changed = true
	}
	return hash, err
}

var errNotAFile = errors.New("it is not a file")

func hashFile(ctx context.Context, path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash, _, err := checksum.Of(ctx, file)
	return hash, err
}

func hashOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}
