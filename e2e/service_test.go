package e2e_test

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health/grpc_health_v1"
	reflection "google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/grpc/status"

	"github.com/voxkiln/voxkiln/internal/service/launch"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

func TestTheServicePublishesWhatBakeWrites(t *testing.T) {
	t.Parallel()
	const id = "Game: Main/../Building"
	path := writeFile(t, "raw.glb", model(138_000))
	local := t.TempDir()
	voxkiln(t, 0, "bake", path, "-o", local)
	inBothModes(t, func(t *testing.T, address string) {
		stdout, _ := voxkiln(t, 0, "upload", path, "--id", id, "--server", address, "--json")
		job := decode(t, stdout, &voxkilnv1.Job{})
		fetched := t.TempDir()
		voxkiln(t, 0, "fetch", id, "-o", fetched, "--server", address)
		stdout, _ = voxkiln(t, 0, "manifest", id, "--server", address)
		m := decode(t, stdout, &voxkilnv1.Manifest{})
		if m.Asset != id || len(m.Artifacts) != 3 || m.Artifacts[0].GetTriangles() > 6000 || job.State != voxkilnv1.StateSucceeded {
			t.Fatalf("job %v published %v", job.State, m)
		}
		if m.Source.Sha256 != fmt.Sprintf("%x", sha256.Sum256(must(os.ReadFile(path)))) {
			t.Errorf("the source is described as %v", m.Source)
		}
		for _, a := range m.Artifacts {
			data := must(os.ReadFile(filepath.Join(fetched, a.Name)))
			if len(data) != int(a.SizeBytes) || fmt.Sprintf("%x", sha256.Sum256(data)) != a.Sha256 {
				t.Errorf("%s is not what the manifest says", a.Name)
			}
			if !bytes.Equal(data, must(os.ReadFile(filepath.Join(local, a.Name)))) {
				t.Errorf("%s differs from the local bake", a.Name)
			}
		}

		_, stderr := voxkiln(t, 1, "upload", writeFile(t, "empty.glb", nil), "--id", id, "--server", address)
		contains(t, stderr, "MALFORMED", "empty")
		stdout, _ = voxkiln(t, 0, "jobs", "--server", address)
		contains(t, stdout, job.Id, "succeeded", "failed")
		stdout, _ = voxkiln(t, 0, "assets", "--server", address, "--json")
		if current := decode(t, stdout, &voxkilnv1.Manifest{}); current.Revision != 1 {
			t.Errorf("a failed upload left revision %d published", current.Revision)
		}
		voxkiln(t, 0, "watch", job.Id, "--server", address)
		voxkiln(t, 2, "manifest", strings.ToLower(id), "--server", address)
		voxkiln(t, 2, "upload", path, "--profile", "nope", "--server", address)
	})
}

func TestAcceptedJobsOutliveTheFrontEndAndWaitForAWorker(t *testing.T) {
	t.Parallel()
	env := clusterEnvironment(t)
	first := serve(t, env, "--no-worker")
	stdout, _ := voxkiln(t, 0, "upload", writeFile(t, "a.glb", model(500)), "--no-wait", "--json", "--server", first.Announced)
	job := decode(t, stdout, &voxkilnv1.Job{})
	first.Kill()
	_, stderr := voxkiln(t, 3, "jobs", "--server", first.Announced)
	contains(t, stderr, "cannot reach", "voxkiln serve")

	second := serve(t, env, "--no-worker")
	worker := start(t, launch.WorkerReady, env, "worker")
	voxkiln(t, 0, "watch", job.Id, "--server", second.Announced)
	if err := errors.Join(worker.Stop(), second.Stop()); err != nil {
		t.Errorf("stopping gives %v", err)
	}
}

func TestTheEmbeddedServiceResumesAfterAKill(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	first := serve(t, nil, "--data", dir)
	job := must(dial(t, first.Announced).Upload(t.Context(), &voxkilnv1.SourceHeader{Asset: "a"}, bytes.NewReader(model(138_000)), nil))
	first.Kill()
	if job := must(dial(t, serve(t, nil, "--data", dir).Announced).Wait(t.Context(), job.Id)); job.State != voxkilnv1.StateSucceeded {
		t.Errorf("got %v", job)
	}
}

func TestUploadsThatAreWrongOrIncompleteMakeNoJob(t *testing.T) {
	t.Parallel()
	c := dial(t, embedded(t, "--limit-source-bytes", "1MB"))
	noFaces := &voxkilnv1.Recipe{Faces: new(uint32)}
	small := func() io.Reader { return strings.NewReader("abc") }
	for name, u := range map[string]struct {
		header *voxkilnv1.SourceHeader
		body   io.Reader
		code   codes.Code
	}{
		"no header":    {nil, small(), codes.InvalidArgument},
		"a line break": {&voxkilnv1.SourceHeader{Asset: "a\nb"}, small(), codes.InvalidArgument},
		"zero faces":   {&voxkilnv1.SourceHeader{Asset: "a", Recipe: noFaces}, small(), codes.InvalidArgument},
		"too short":    {&voxkilnv1.SourceHeader{Asset: "a", SizeBytes: new(uint32(4))}, small(), codes.InvalidArgument},
		"too long":     {&voxkilnv1.SourceHeader{Asset: "a"}, bytes.NewReader(make([]byte, 9<<20)), codes.FailedPrecondition},
		"a failed read": {
			&voxkilnv1.SourceHeader{Asset: "a"},
			io.MultiReader(bytes.NewReader(make([]byte, 600<<10)), iotest.ErrReader(io.ErrUnexpectedEOF)), codes.Unknown,
		},
	} {
		if _, err := c.Upload(t.Context(), u.header, u.body, nil); status.Code(err) != u.code {
			t.Errorf("%s gives %v (%v), want %v", name, err, status.Code(err), u.code)
		}
	}
	job := must(c.Validate(t.Context(), &voxkilnv1.SourceHeader{Filename: `C:\art\a.glb`}, bytes.NewReader(model(500)), nil))
	if report := must(c.Wait(t.Context(), job.Id)).Report; !report.GetWithinBudget() || report.Source.Name != "a.glb" {
		t.Errorf("the validation gives %v", report)
	}
	for other := range c.Jobs(t.Context(), nil) {
		if other.GetId() != job.Id {
			t.Errorf("there is a job %v", other)
		}
	}
	for m := range c.Assets(t.Context(), nil) {
		t.Errorf("%v is published", m)
	}
}

func TestDownloadsAreCheckedAgainstTheManifest(t *testing.T) {
	t.Parallel()
	c := dial(t, shared(t))
	header := &voxkilnv1.SourceHeader{Asset: "downloaded", Recipe: &voxkilnv1.Recipe{Faces: new(uint32(20_000))}}
	job := must(c.Wait(t.Context(), must(c.Upload(t.Context(), header, bytes.NewReader(model(20_000)), nil)).Id))
	a := job.Manifest.Artifacts[0]
	for size, want := range map[uint32]codes.Code{a.SizeBytes: codes.OK, a.SizeBytes - 1: codes.DataLoss, a.SizeBytes + 1: codes.DataLoss} {
		body, err := c.Download(t.Context(), &voxkilnv1.Artifact{Sha256: a.Sha256, SizeBytes: size})
		if err == nil {
			_, err = io.ReadAll(body)
			body.Close()
		}
		if status.Code(err) != want {
			t.Errorf("expecting %d bytes of %d gives %v", size, a.SizeBytes, err)
		}
	}
	if _, err := c.Download(t.Context(), &voxkilnv1.Artifact{Sha256: job.Manifest.Source.Sha256}); status.Code(err) != codes.NotFound {
		t.Errorf("asking for a source gives %v", err)
	}
}

func TestHealthAndReflection(t *testing.T) {
	t.Parallel()
	const name = "voxkiln.v1.AssetService"
	conn := must(grpc.NewClient(shared(t), grpc.WithTransportCredentials(insecure.NewCredentials())))
	defer conn.Close()
	health := must(grpc_health_v1.NewHealthClient(conn).Check(t.Context(), &grpc_health_v1.HealthCheckRequest{Service: name}))
	stream := must(reflection.NewServerReflectionClient(conn).ServerReflectionInfo(t.Context()))
	err := stream.Send(&reflection.ServerReflectionRequest{MessageRequest: &reflection.ServerReflectionRequest_ListServices{}})
	if err != nil || health.Status != grpc_health_v1.HealthCheckResponse_SERVING {
		t.Fatalf("the health is %v, and reflection gives %v", health, err)
	}
	contains(t, must(stream.Recv()).String(), name)
}

func TestUploadGathersSideFiles(t *testing.T) {
	t.Parallel()
	path := writeFile(t, "sign.obj", []byte("mtllib Sign.MTL\nusemtl paint\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"))
	if err := os.WriteFile(filepath.Join(filepath.Dir(path), "sign.mtl"), []byte("newmtl paint\nKd 1 0 0\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	address := shared(t)
	local, fetched := t.TempDir(), t.TempDir()
	voxkiln(t, 0, "bake", path, "-o", local)
	voxkiln(t, 0, "upload", path, "--server", address)
	voxkiln(t, 0, "fetch", "sign", "-o", fetched, "--server", address)
	published := must(os.ReadFile(filepath.Join(fetched, "model.glb")))
	contains(t, string(published), `"baseColorFactor":[1,0,0,1]`)
	if !bytes.Equal(published, must(os.ReadFile(filepath.Join(local, "model.glb")))) {
		t.Error("model.glb differs from the local bake")
	}
}
