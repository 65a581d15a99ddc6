package e2e_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/voxkiln/voxkiln/internal/service/catalog"
	"github.com/voxkiln/voxkiln/internal/service/store"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

func defaultManifest(b *testing.B) *voxkilnv1.Manifest {
	baked := &voxkilnv1.Manifest{}
	stdout, _ := voxkiln(b, 0, "bake", writeFile(b, "a.glb", model(20_000)), "-o", b.TempDir(), "--json")
	if err := voxkilnv1.DecodeJSON([]byte(stdout), baked); err != nil || len(baked.Artifacts) != 3 {
		b.Fatal(stdout, err)
	}
	return baked
}

// BenchmarkLibrary reads an embedded server of 10,000 assets, each with the manifest of a default bake.
func BenchmarkLibrary(b *testing.B) {
	const assets = 10_000
	dir := b.TempDir()
	baked := defaultManifest(b)
	s := must(store.OpenDir(dir))
	for i := range assets {
		m := proto.CloneOf(baked)
		m.Asset = fmt.Sprint("prop-", i)
		must(catalog.New(s).Publish(b.Context(), catalog.Revision{Manifest: m, Job: catalog.NewID()}))
	}
	must(0, catalog.New(s).TidyIndex(b.Context()))
	s.Close()
	address := embedded(b, "--data", dir)
	connect := func() func(path string) {
		conn := must(net.Dial("tcp", address))
		b.Cleanup(func() { conn.Close() })
		answers := bufio.NewReader(conn)
		return func(path string) {
			fmt.Fprintf(conn, "GET %s HTTP/1.1\r\nHost: localhost\r\n\r\n", path)
			response, err := http.ReadResponse(answers, nil)
			if err != nil {
				panic(err)
			}
			defer response.Body.Close()
			if size := must(io.Copy(io.Discard, response.Body)); response.StatusCode != http.StatusOK || size < 1000 {
				panic(response.Status)
			}
		}
	}
	b.Run("manifests", func(b *testing.B) {
		var turn atomic.Int64
		b.SetParallelism(8)
		b.RunParallel(func(pb *testing.PB) {
			for get := connect(); pb.Next(); {
				get(fmt.Sprintf("/v1/assets/prop-%d/manifest", turn.Add(7919)%assets))
			}
		})
		b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "reads/s")
	})
}
