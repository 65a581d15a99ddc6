package build

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/voxkiln/voxkiln/internal/outdir"
	"github.com/voxkiln/voxkiln/internal/project"
	"github.com/voxkiln/voxkiln/internal/testkit/fbxfile"
	"github.com/voxkiln/voxkiln/pipeline"
)

func TestOnlyWhatChangedIsBaked(t *testing.T) {
	t.Parallel()
	g := newGame(t, "art/a.obj", wedge(4), "art/props/b.obj", painted("../shared/b.mtl"), "art/shared/b.mtl", red)
	first := g.build("a baked, props/b baked")
	written := g.output()
	g.save("art/a.obj", wedge(4))
	g.save(project.FileName, quick+"- {match: a, recipe: {profile: game}}")
	g.build("")
	if !maps.Equal(written, g.output()) {
		t.Error("a build with nothing to do touched the tree")
	}

	g.save("art/shared/b.mtl", blue)
	b := g.build("props/b baked").Assets[1]
	if b.Before.Artifacts[0].Sha256 == b.After.Artifacts[0].Sha256 || g.has(g.artifactOf(first.Assets[1])) {
		t.Error("the red result is still there")
	}
	g.save("art/a.obj", wedge(2))
	g.build("a baked")
	g.save("art/a.voxkiln.yaml", "resolution: 5")
	g.build("a baked")
	g.save("art/a.voxkiln.yaml", "resolution: 5\ntags: [new]")
	g.build("a retagged")
	if a := g.build("").Assets[0]; fmt.Sprint(a.After.Tags) != "[new]" {
		t.Errorf("the tags are %q", a.After.Tags)
	}

	record := "out/" + recordPath("a")
	g.save(record, strings.Replace(string(must(os.ReadFile(g.path(record)))), `"`+pipeline.Version+`"`, `"older"`, 1))
	g.build("a baked")
	g.save(g.artifactOf(b), "damaged")
	g.save("out/"+outdir.ManifestPath("a"), "<<<<<<< HEAD")
	g.build("a baked, props/b baked")
}

func TestAnEditThatKeepsSizeAndTimeIsSeen(t *testing.T) {
	t.Parallel()
	g := newGame(t, "art/a.obj", wedge(4))
	old := must(os.Stat(g.path("art/a.obj"))).ModTime()
	time.Sleep(coarsestClock + 50*time.Millisecond) // Only then is its hash kept.
	g.build("a baked")
	g.save("art/a.obj", wedge(2))
	must(0, os.Chtimes(g.path("art/a.obj"), old, old))
	g.build("a baked")
}

func TestASideFileThatAppearsIsUsedAndOtherNewFilesBakeNothing(t *testing.T) {
	t.Parallel()
	g := newGame(t, "art/props/a.obj", painted(`C:\work\a.mtl`))
	g.build("props/a baked")
	written := g.output()
	g.save("art/props/notes.txt", "")
	if !g.build("").Assets[0].Tried || g.build("").Assets[0].Tried || !maps.Equal(written, g.output()) {
		t.Error("a new file beside it should have the model read once, and the tree left alone")
	}
	g.save("art/materials/A.MTL", red)
	g.build("props/a baked")
	g.save("art/props/a.mtl", blue)
	g.build("props/a baked")
	g.remove("art/props/a.mtl")
	g.build("props/a baked")
}

func TestANewClipFileBakesItsCharacter(t *testing.T) {
	t.Parallel()
	motion := func(stride float64) string { return string(fbxfile.Walker{Stride: stride}.File().Binary()) }
	g := newGame(t, "art/hero.fbx", string(fbxfile.Walker{Skin: true}.File().Binary()),
		"art/hero.voxkiln.yaml", "clips: anims/*.fbx", "art/anims/walk.fbx", motion(1))
	g.build("hero baked")
	g.save("art/anims/run.fbx", motion(3))
	g.build("hero baked")
	g.build("")
}

func TestAFreshCloneOfACommittedTreeIsUpToDate(t *testing.T) {
	t.Parallel()
	g := newGame(t, "art/a.obj", wedge(4), "art/b.obj", painted("b.mtl"), "art/c.obj", painted("c.mtl"))
	g.build("a baked, b baked, c baked")
	clone := game{t, t.TempDir()}
	must(0, os.CopyFS(clone.dir, os.DirFS(g.dir)))
	clone.remove(project.LocalFolder)
	for name := range clone.output() {
		if strings.HasSuffix(name, ".json") { // as Git does on Windows
			clone.save("out/"+name, strings.ReplaceAll(string(must(os.ReadFile(clone.path("out/"+name)))), "\n", "\r\n"))
		}
	}
	written := clone.output()
	clone.build("")
	if !maps.Equal(written, clone.output()) {
		t.Error("the tree was touched")
	}
	clone.remove(project.LocalFolder)
	clone.save("art/c.mtl", red)
	clone.build("c baked")
}

func TestAFailedAssetKeepsItsLastGoodResult(t *testing.T) {
	t.Parallel()
	g := newGame(t, "art/a.obj", wedge(4))
	g.build("a baked")
	written, b := g.output(), &Builder{Prune: true}
	g.save("art/a.obj", "\x00 half of a file")
	if a := g.buildWith(b, "a failed").Assets[0]; a.After == nil || !a.Tried || g.buildWith(b, "a failed").Assets[0].Tried {
		t.Errorf("want one try, and the earlier manifest: %+v", a)
	}
	g.save("art/a.obj", wedge(4))
	g.buildWith(b, "")
	if !maps.Equal(written, g.output()) {
		t.Error("the tree was touched")
	}
}

func TestPruneRemovesOnlyWhatItWroteForWhatIsGone(t *testing.T) {
	t.Parallel()
	g := newGame(t, "art/a.obj", wedge(4), "art/twin.obj", wedge(4), "art/b.obj", wedge(2), "art/fetched.obj", wedge(1),
		"more/theirs.obj", wedge(3), "more.yaml", strings.Replace(quick, "art", "more", 1),
		"out/index.html", "", "out/artifacts/"+hashOf(nil), "")
	built := g.build("a baked, b baked, fetched baked, twin baked")
	must((&Builder{}).Build(t.Context(), must(project.Load(g.path("more.yaml")))))
	fetched := "out/" + outdir.ManifestPath("fetched")
	g.save(fetched, strings.Replace(string(must(os.ReadFile(g.path(fetched)))), `"revision": 1`, `"revision": 7`, 1))
	for _, id := range []string{"twin", "b", "fetched"} {
		g.remove("art/" + id + ".obj")
	}
	want := g.output()
	if gone := g.build("").Gone; fmt.Sprint(gone) != "[b twin]" || !maps.Equal(want, g.output()) {
		t.Errorf("%q are gone, or the tree was touched without Prune", gone)
	}
	for _, id := range []string{"twin", "b"} {
		delete(want, outdir.ManifestPath(id))
		delete(want, recordPath(id))
	}
	delete(want, strings.TrimPrefix(g.artifactOf(built.Assets[1]), "out/"))
	g.buildWith(&Builder{Prune: true}, "")
	if got := g.output(); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAWatchDoesNotPruneAModelThatIsBeingSaved(t *testing.T) {
	t.Parallel()
	g := newGame(t, "art/a.obj", wedge(4), "art/b.obj", wedge(3))
	saved := g.build("a baked, b baked").Assets[0]
	g.remove("art/a.obj")
	g.remove("art/b.obj")
	g.save("art/c.obj", wedge(2))
	b := &Builder{Prune: true, Settle: time.Millisecond, Finished: func(*Asset) { g.save("art/a.obj", wedge(4)) }}
	if gone := g.buildWith(b, "c baked").Gone; len(gone) != 1 || gone[0] != "b" || !g.has(g.artifactOf(saved)) {
		t.Errorf("it pruned %q", gone)
	}
}

func TestAnInterruptedBuildCanBeServedAndContinued(t *testing.T) {
	t.Parallel()
	g := newGame(t, "art/a.obj", wedge(1), "art/b.obj", wedge(2))
	first := g.build("a baked, b baked")
	g.save("art/a.obj", wedge(3))
	g.save("art/b.obj", wedge(4))
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	b := &Builder{Concurrency: 1, Finished: func(*Asset) { interrupt() }}
	if _, err := b.Build(ctx, g.project()); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	g.checkServable()
	g.build("b baked")
	if g.has(g.artifactOf(first.Assets[0])) {
		t.Error("what the interrupted build replaced is still there")
	}
}

func TestAFileThatChangesDuringItsBakeIsBakedAgain(t *testing.T) {
	t.Parallel()
	g := newGame(t, "art/a.obj", painted("a.mtl"), "art/a.mtl", red)
	g.buildWith(&Builder{Progress: func(_, _ int, share float64) {
		if share > 0 {
			g.save("art/a.mtl", blue)
		}
	}}, "a baked")
	g.build("")
}

func TestBakesShareTheMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const gib = 1 << 30
		m, ctx := newMemory(4*gib), t.Context()
		first := m.lease(ctx, 0)
		first.admit(ctx, 2*gib)
		second := m.lease(ctx, 0)
		second.admit(ctx, gib)
		admitted := make(chan struct{}, 1)
		go func() {
			m.lease(ctx, 0).admit(ctx, 9*gib)
			admitted <- struct{}{}
		}()
		for _, l := range []*lease{first, second} {
			synctest.Wait()
			if len(admitted) > 0 {
				t.Fatal("a bake that needs everything runs beside another")
			}
			l.release()
		}
		<-admitted
	})
}

func TestWatchWaitsOutAHalfWrittenFileAndSurvivesMistakes(t *testing.T) {
	t.Parallel()
	g := newGame(t, "art/a.obj", wedge(4))
	ctx, stop := context.WithCancel(t.Context())
	heard, ended := make(chan string, 100), make(chan error)
	writing := make(chan string, 1)
	b := &Builder{Settle: 100 * time.Millisecond, Progress: func(_, _ int, share float64) {
		if share > 0 && len(writing) > 0 { // The first half has been read.
			g.save("art/a.obj", <-writing)
		}
	}}
	b.Finished = func(a *Asset) {
		if a.Tried {
			heard <- fmt.Sprintln(a.ID, a.State, a.After.GetSource().GetTriangles())
		}
	}
	go func() {
		build := func(p *project.Project) { _, _ = b.Build(ctx, p) }
		ended <- Watch(ctx, g.path(project.FileName), build, func(error) { heard <- "broken\n" })
	}()
	defer func() {
		stop()
		must(0, <-ended)
	}()
	expect := func(want string) {
		t.Helper()
		select {
		case got := <-heard:
			if got != want+"\n" {
				t.Fatalf("got %q, want %q", got, want)
			}
		case <-time.After(time.Minute):
			t.Fatalf("no %q", want)
		}
	}
	expect("a baked 4")
	writing <- wedge(2)
	g.save("art/a.obj", strings.TrimSuffix(wedge(2), "f 2 3 4\n"))
	expect("a baked 4")
	g.save("art/new/deep/b.obj", "\x00")
	expect("new/deep/b failed 0")
	g.save(project.FileName, "sorces: art")
	expect("broken")
	g.save(project.FileName, quick)
	g.save("art/new/deep/b.obj", wedge(3))
	expect("new/deep/b baked 4")
}
