package e2e_test

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	"github.com/voxkiln/voxkiln/internal/service/catalog"
	"github.com/voxkiln/voxkiln/internal/service/launch"
	"github.com/voxkiln/voxkiln/internal/service/store"
	"github.com/voxkiln/voxkiln/internal/testkit/testservers"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

var (
	searchAssets = flag.Int("assets", 100_000, "how many assets BenchmarkSearch has")
	searchStores = flag.String("stores", "", "a folder in which BenchmarkSearch keeps its stores for the next run")
)

// A manifestSink is an empty store that hands on the first manifest record which it is given, and then fails.
type manifestSink struct {
	store.Store
	write func(key string, data []byte) error
}

var errSunk = errors.New("the record is written")

func (manifestSink) Get(context.Context, string) ([]byte, store.Version, error) {
	return nil, store.Absent, store.ErrNotFound
}

func (manifestSink) Open(context.Context, string) (io.ReadSeekCloser, store.Info, error) {
	return nil, store.Info{}, store.ErrNotFound
}

func (manifestSink) Put(context.Context, string, io.ReaderAt, int64) error { return nil }

func (s manifestSink) Swap(_ context.Context, key string, data []byte, _ store.Version) (store.Version, error) {
	if !strings.HasPrefix(key, "manifests/") {
		return store.Absent, nil
	}
	return store.Absent, cmp.Or(s.write(key, data), errSunk)
}

func nthAsset(n int) string {
	makers := []string{"trellis_", "Kit-", "scan ", "érable."}
	things := []string{"lamp_post", "WallPanel", "oak-chair", "barrel", "street_lamp", "fence post", "crate"}
	return fmt.Sprintf("team%d/%s%s_%d", n%11, makers[n%len(makers)], things[n%len(things)], n)
}

// fillLibrary writes manifest records alone, as in a store that has no index. It goes on from where an earlier run stopped.
func fillLibrary(b *testing.B, dir string, write func(key string, data []byte) error) {
	text, _ := os.ReadFile(dir + ".filled")
	filled, _ := strconv.Atoi(string(text))
	if filled >= *searchAssets {
		return
	}
	baked := defaultManifest(b)
	c := catalog.New(manifestSink{write: write})
	for filled < *searchAssets {
		var group errgroup.Group
		group.SetLimit(8)
		for n := filled; n < min(filled+1000, *searchAssets); n++ {
			random := rand.New(rand.NewPCG(uint64(n), 0))
			m := proto.CloneOf(baked)
			m.Asset = nthAsset(n)
			m.Revision = 1
			m.Artifacts[0].SizeBytes = random.Uint32N(5e6)
			m.Artifacts[0].GpuBytes = new(float64(random.IntN(5e7)))
			tags := []string{fmt.Sprint("level", random.IntN(20)), fmt.Sprint("set", random.IntN(2000)), "props"}
			group.Go(func() error {
				_, err := c.Publish(b.Context(), catalog.Revision{Manifest: m, Job: catalog.NewID(), Input: catalog.Input{Tags: tags}})
				if errors.Is(err, errSunk) {
					return nil
				}
				return err
			})
		}
		must(0, group.Wait())
		filled = min(filled+1000, *searchAssets)
		must(0, os.WriteFile(dir+".filled", []byte(strconv.Itoa(filled)), 0o600))
	}
}

// BenchmarkSearch times the studio's requests, for pages of 24 with the counts of tags, in a library of -assets.
func BenchmarkSearch(b *testing.B) {
	folder := func(b *testing.B, mode string) string {
		return filepath.Join(cmp.Or(*searchStores, b.TempDir()), fmt.Sprint(mode, "-", *searchAssets))
	}
	b.Run("embedded", func(b *testing.B) {
		dir := folder(b, "embedded")
		must(0, os.MkdirAll(filepath.Join(dir, "manifests"), 0o700))
		fillLibrary(b, dir, func(key string, data []byte) error { return os.WriteFile(filepath.Join(dir, key), data, 0o600) })
		timeSearches(b, func(b *testing.B) *launch.Process { return serve(b, nil, "--data", dir) })
	})
	b.Run("cluster", func(b *testing.B) {
		dir := folder(b, "cluster")
		minio := must(launch.MinIO(dir))
		defer minio.Kill()
		config := store.S3Config{URL: minio.URL + "/library", AccessKey: minio.AccessKey, SecretKey: minio.SecretKey}
		bucket := must(store.OpenS3(b.Context(), config))
		defer bucket.Close()
		fillLibrary(b, dir, func(key string, data []byte) error {
			return bucket.Put(b.Context(), key, strings.NewReader(string(data)), int64(len(data)))
		})
		env := environmentOf(testservers.Redis(b), config)
		timeSearches(b, func(b *testing.B) *launch.Process { return serve(b, env, "--no-worker") }, minio.Process)
	})
}

// timeSearches counts the processor time of the front end and of the store's processes, with that of any edits.
func timeSearches(b *testing.B, startFront func(*testing.B) *launch.Process, stores ...*launch.Process) {
	var front *launch.Process
	ask := func(query string) time.Duration {
		began := time.Now()
		response, err := http.Get("http://" + front.Announced + "/v1/assets?pageSize=24&countTags=1000&" + query)
		if err != nil {
			panic(err)
		}
		defer response.Body.Close()
		if size := must(io.Copy(io.Discard, response.Body)); response.StatusCode != http.StatusOK || size < 3000 {
			panic(fmt.Sprint(query, ": ", response.Status, ", ", size, " bytes"))
		}
		return time.Since(began)
	}
	for _, name := range []string{"a start, which builds any index that is missing", "a restart"} {
		if front != nil {
			time.Sleep(3 * time.Second) // It stores what it has built.
			must(0, front.Stop())
		}
		began := time.Now()
		front = startFront(b)
		ask("")
		const format = "%s: %s answers a search after %.2f s, and %.2f s of its processor time. It peaks at %.0f MiB\n"
		fmt.Printf(format, b.Name(), name, time.Since(began).Seconds(), cpuOf(front).Seconds(), peakMiB(front))
	}
	c := dial(b, front.Announced)
	for _, row := range []struct {
		name, query string
		edits       int
	}{
		{name: "first page"},
		{name: "words", query: "query=post+lamp"},
		{name: "one match", query: "query=trellis+crate+" + fmt.Sprint(*searchAssets/28*28-8)},
		{name: "tag by size", query: "tags=level3&sort=size"},
		{name: "all by date", query: "sort=date"},
		{name: "all by gpu, last page", query: fmt.Sprint("query=team&sort=gpu&offset=", *searchAssets-24)},
		{name: "after 5 edits", query: "query=lamp+post&sort=size", edits: 5},
	} {
		b.Run(row.name, func(b *testing.B) {
			var times []time.Duration
			processes := append(stores, front)
			cpu := cpuOf(processes...)
			for b.Loop() {
				for range row.edits {
					asset := nthAsset(rand.IntN(*searchAssets))
					must(c.TagAsset(b.Context(), &voxkilnv1.TagAssetRequest{Asset: asset, Add: []string{"edited"}}))
				}
				times = append(times, ask(row.query))
			}
			slices.Sort(times)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(1000*times[len(times)/2].Seconds(), "ms-median")
			b.ReportMetric(1000*times[len(times)-1].Seconds(), "ms-longest")
			b.ReportMetric(1000*(cpuOf(processes...)-cpu).Seconds()/float64(b.N), "ms-CPU")
			b.ReportMetric(peakMiB(front), "MiB-peak")
		})
	}
}

// cpuOf returns the processor time that running processes have had.
func cpuOf(processes ...*launch.Process) (total time.Duration) {
	const tick = 10 * time.Millisecond
	for _, p := range processes {
		_, stat, _ := strings.Cut(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/stat", p.PID())))), ") ")
		for _, ticks := range strings.Fields(stat)[11:13] { // utime and stime
			total += tick * time.Duration(must(strconv.Atoi(ticks)))
		}
	}
	return total
}
