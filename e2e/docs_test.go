package e2e_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/voxkiln/voxkiln/internal/format/gltf"
	"github.com/voxkiln/voxkiln/internal/sample"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/internal/service/launch"
	"github.com/voxkiln/voxkiln/internal/testkit/shapes"
)

var fenced = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```")

// pages returns the manual, by path.
func pages() map[string]string {
	all := map[string]string{}
	for _, path := range append(must(filepath.Glob("../docs/*.md")), "../README.md", "../CHANGELOG.md") {
		all[path] = string(must(os.ReadFile(path)))
	}
	return all
}

// A manualStep is one command of a page.
//
// In a sh block every line is a command, which must succeed. In a console block a command
// follows "$ ", and the lines below it are all that it prints. It must succeed too, unless
// "$ echo $?" comes next and shows another exit code. A block that the reader is told to save, or to add to a file, is a step too.
type manualStep struct {
	command, input string
	// transcript says that output is to be compared.
	transcript bool
	output     string
	exitCode   int
}

var saving = regexp.MustCompile("(Save this as|Add this to) `([^`]+)`:\n\n$")

// stepsOf returns the commands of a page's shell blocks, transcripts and workflows.
func stepsOf(page string) (steps []manualStep) {
	for _, at := range fenced.FindAllStringSubmatchIndex(page, -1) {
		language, text := page[at[2]:at[3]], strings.ReplaceAll(page[at[4]:at[5]], "\\\n", "")
		if file := saving.FindStringSubmatch(page[:at[0]]); file != nil {
			redirect := map[string]string{"Save this as": ">", "Add this to": ">>"}[file[1]]
			steps = append(steps, manualStep{command: "cat " + redirect + file[2], input: text})
			continue
		}
		if language == "console" {
			steps = append(steps, transcriptSteps(text)...)
			continue
		}
		for line := range strings.Lines(text) {
			line = bareCommand(strings.TrimPrefix(line, "- run: "))
			if line != "" && (language == "sh" || strings.HasPrefix(line, "voxkiln ")) {
				steps = append(steps, manualStep{command: line})
			}
		}
	}
	return steps
}

func transcriptSteps(text string) (steps []manualStep) {
	for _, exchange := range strings.Split("\n"+text, "\n$ ")[1:] {
		line, output, _ := strings.Cut(exchange, "\n")
		if line == "echo $?" {
			steps[len(steps)-1].exitCode = must(strconv.Atoi(strings.TrimSpace(output)))
			continue
		}
		steps = append(steps, manualStep{command: bareCommand(line), transcript: true, output: output})
	}
	return steps
}

// bareCommand drops a line's comment, and has it use the binary that is built already.
func bareCommand(line string) string {
	line, _, _ = strings.Cut(line, " # ")
	return strings.Replace(strings.TrimSpace(line), "go run ./cmd/voxkiln", "voxkiln", 1)
}

// showsOutput reports whether a page's text stands for what a command printed. In the page, "~" marks
// a number that may differ, "…" stands for any text within a line, and a line of only "…" for any lines.
// The widths of columns do not count, since they follow the numbers.
func showsOutput(shown, printed string) bool {
	tidy := func(text string) (lines string) {
		for line := range strings.Lines(strings.TrimSpace(text)) {
			lines += strings.Join(strings.Fields(line), " ") + "\n"
		}
		return lines
	}
	pattern := regexp.QuoteMeta(tidy(shown))
	pattern = regexp.MustCompile(`~\d+(,\d{3})*(\\\.\d+)?`).ReplaceAllLiteralString(pattern, `\d[\d,.]*`)
	pattern = regexp.MustCompile(`(?m)^…\n`).ReplaceAllLiteralString(pattern, `(.*\n)*`)
	pattern = strings.ReplaceAll(pattern, "…", ".*")
	return regexp.MustCompile("^" + pattern + "$").MatchString(tidy(printed))
}

func TestTheManualsOutputIsComparedStrictly(t *testing.T) {
	t.Parallel()
	const printed = "baked in 1.5 s\n  faces   6,000\ndone\n"
	for shown, want := range map[string]bool{
		"baked in ~0.2 s\nfaces 6,000\ndone": true,
		"baked …\n…":                         true,
		"…\nfaces ~12\n…":                    true,
		"baked in 0.2 s\n…":                  false,
		"baked in ~1.5 ms\n…":                false,
		"…\nfaces 6,001\n…":                  false,
		"baked …\ndone":                      false,
		"…\nfaces 6,000":                     false,
		"":                                   false,
	} {
		if showsOutput(shown, printed) != want {
			t.Errorf("%q: want %v", shown, want)
		}
	}
}

// elsewhere matches the commands that build, install, serve files or reach another machine. Only voxkiln's flags in them are checked.
var elsewhere = regexp.MustCompile(
	`^(\(?cd|mkdir|(\w+=\S+ )*go [a-z]+|make|npm|python3|sha256sum|tar|install|docker|kubectl|minio) |example\.com|--listen :`)

// A manualReader follows one page, with a folder and a service of its own.
type manualReader struct {
	dir, bin, address string
	env               []string
	// installs is set for a page that is followed with the program that it installs itself, into bin.
	installs bool
}

// newManualReader lays out the files that the pages speak of, in a folder beside a link to this clone.
func newManualReader(t *testing.T, files map[string][]byte) *manualReader {
	t.Helper()
	root, bin := t.TempDir(), t.TempDir()
	r := &manualReader{dir: filepath.Join(root, "my-game"), bin: bin, address: serve(t, nil, "--data", t.TempDir()).Announced}
	r.env = command([]string{
		"PATH=" + bin + ":" + os.Getenv("PATH"), "TMPDIR=" + root, "VOXKILN_SERVER=" + r.address, "VOXKILN_LISTEN=127.0.0.1:0",
	}).Env
	err := errors.Join(
		os.Symlink(binary, filepath.Join(bin, "voxkiln")),
		os.Symlink(must(filepath.Abs("..")), filepath.Join(root, "voxkiln")),
		os.Mkdir(r.dir, 0o700),
	)
	for name, data := range files {
		path := filepath.Join(r.dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600))
	}
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func (r *manualReader) follow(t *testing.T, step manualStep) {
	t.Helper()
	line := strings.ReplaceAll(step.command, "127.0.0.1:7420", r.address)
	if !step.transcript { // Nothing else would notice an HTTP error.
		line = strings.Replace(line, "curl ", "curl --fail ", 1)
	}
	shell := exec.Command("bash", "-c", strings.Replace(line, "curl ", "curl --silent --show-error ", 1))
	shell.Dir, shell.Env, shell.Stdin = r.dir, r.env, strings.NewReader(step.input)
	switch {
	case line == "voxkiln demo", line == "voxkiln demo --level": // A test of its own runs it.
	case line == "go install ./cmd/voxkiln" && r.installs:
		must(0, os.Remove(filepath.Join(r.bin, "voxkiln")))
		shell.Dir = ".."
		shell.Env = append(slices.Clip(r.env), "GOBIN="+r.bin)
		succeeds(t, shell)
	case strings.HasPrefix(line, "npm init -y && npm install three@"):
		shell.Env = append(slices.Clip(r.env), "npm_config_prefer_offline=true", "npm_config_update_notifier=false")
		shell.Env = append(shell.Env, "npm_config_audit=false")
		succeeds(t, shell)
	case line == "voxkiln build --watch":
		shell.Args[2] = "exec " + line
		if err := must(launch.Start(shell, "Watching ")).Stop(); err != nil {
			t.Errorf("%s: %v", line, err)
		}
	case elsewhere.MatchString(line):
		own := regexp.MustCompile(`^(?:\w+=\S+ )?voxkiln (.*)`).FindStringSubmatch(line)
		if own != nil {
			voxkiln(t, 0, append(strings.Fields(own[1]), "--help")...)
		}
	case strings.HasPrefix(line, "voxkiln serve"):
		shell.Args[2] = "exec " + strings.TrimSuffix(line, "&")
		must(launch.Start(shell, launch.Serving)).Kill()
	default:
		printed, err := shell.CombinedOutput()
		if shell.ProcessState.ExitCode() != step.exitCode {
			t.Fatalf("%s: %v, want exit code %d:\n%s", step.command, err, step.exitCode, printed)
		}
		if step.transcript && !showsOutput(step.output, string(printed)) {
			t.Errorf("%s printed:\n%s\nbut the page shows:\n%s", step.command, printed, step.output)
		}
	}
}

func succeeds(t *testing.T, shell *exec.Cmd) {
	t.Helper()
	if printed, err := shell.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v:\n%s", shell, err, printed)
	}
}

func TestTheManualsCommandsRun(t *testing.T) {
	t.Parallel()
	small := model(800)
	files := map[string][]byte{
		"chair.glb": small, "knight.glb": small, "art/table.glb": small, "assets/lamp.glb": small, "assets/rug.glb": small,
		"rig.vox": sample.Rig(), "recipe.yaml": []byte("faces: 500"),
	}
	ownFiles := map[string]map[string][]byte{
		"tutorial.md": {},
		"projects.md": {"art/hero.glb": small, "art/props/barrel.glb": small},
	}
	commands, transcripts := 0, 0
	for path, page := range pages() {
		steps := stepsOf(page)
		if len(steps) == 0 {
			continue
		}
		commands += len(steps)
		transcripts += strings.Count(page, "```console")
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			laid, own := ownFiles[filepath.Base(path)]
			if !own {
				laid = files
			}
			r := newManualReader(t, laid)
			r.installs = filepath.Base(path) == "tutorial.md"
			if filepath.Base(path) == "loaders.md" {
				importModels(t, r.address, map[string][]byte{"castle": model(5000), "tree": small})
			}
			for _, step := range steps {
				r.follow(t, step)
			}
			if r.installs {
				r.openTutorial(t)
			}
		})
	}
	if commands < 50 || transcripts < 15 {
		t.Errorf("only %d commands and %d transcripts were found", commands, transcripts)
	}
}

// printTutorialStatus opens the address that it is given, and prints the page's status line.
const printTutorialStatus = `
import { launchChromium } from './browser/chromium.js';

const browser = await launchChromium({ webgl: true });
try {
  const page = await browser.newPage({ viewport: { width: 320, height: 200 } });
  page.setDefaultTimeout(120_000);
  const crashed = new Promise((_, reject) => page.on('pageerror', reject));
  console.log(await Promise.race([crashed, page.goto(process.argv[1]).then(() => page.textContent('#status:not(:empty)'))]));
} finally {
  await browser.close();
}`

// openTutorial draws the tutorial's page in Chromium.
func (r *manualReader) openTutorial(t *testing.T) {
	t.Helper()
	host := httptest.NewServer(http.FileServer(http.Dir(r.dir)))
	defer host.Close()
	status, err := exec.CommandContext(t.Context(), "node", "--input-type=module", "--eval", printTutorialStatus, host.URL).CombinedOutput()
	if err != nil {
		t.Fatalf("%v; 'make tools' installs Chromium and the npm packages:\n%s", err, status)
	}
	contains(t, string(status), "Level 1: 150000 triangles drawn")
}

// namedParts writes a model with a node and a material of each name that the manual's rules select.
func namedParts(t *testing.T) (path string) {
	var s scene.Scene
	for i, name := range []string{"paint", "Face", "Wheel.L", "Wheel.R", "Logo", "Blockout"} {
		node := nodeOf(name, shapes.Place(shapes.Icosphere(3), 1, shapes.V(3*float64(i), 0, 0)))
		material := scene.DefaultMaterial()
		material.Name = name
		node.Mesh.Primitives[0].Material = material
		s.Roots = append(s.Roots, node)
	}
	return writeFile(t, "parts.glb", must(gltf.Write(&s)))
}

func TestTheManualsRecipesBake(t *testing.T) {
	t.Parallel()
	rig, chair, kinds := writeFile(t, "rig.vox", sample.Rig()), writeFile(t, "chair.glb", model(800)), map[string]bool{}
	for _, page := range pages() {
		for _, block := range fenced.FindAllStringSubmatch(page, -1) {
			name, _, _ := strings.Cut(block[2], ":")
			if block[1] != "yaml" || strings.HasPrefix(name, "- ") { // A list is a workflow's steps.
				continue
			}
			if slices.Contains([]string{"sources", "loadouts", "tags"}, name) { // A project's files are built by their page's test.
				continue
			}
			file := writeFile(t, "settings.yaml", []byte(block[2]))
			switch {
			case strings.Contains(block[2], "extends:"):
				kinds["profile"] = true
				voxkiln(t, 0, "bake", chair, "-o", t.TempDir(), "--profiles", file, "--profile", name)
			case strings.Contains(block[2], "parts:"):
				kinds["rig"] = true
				voxkiln(t, 0, "bake", rig, "-o", t.TempDir(), "--recipe", file)
			case name == "rules":
				kinds["rules"] = true
				voxkiln(t, 0, "bake", namedParts(t), "-o", t.TempDir(), "--recipe", file, "--outputs", "mesh")
			default:
				kinds["mesh"] = true
				voxkiln(t, 0, "bake", chair, "-o", t.TempDir(), "--recipe", file)
			}
		}
	}
	if len(kinds) != 4 {
		t.Errorf("found only %v", kinds)
	}
}

func TestTheManualNamesOnlyRealFlags(t *testing.T) {
	t.Parallel()
	all, _ := voxkiln(t, 0, "--help")
	for _, name := range regexp.MustCompile(`(?m)^  ([a-z]+) `).FindAllStringSubmatch(all, -1) {
		if name[1] != "voxkiln" {
			help, _ := voxkiln(t, 0, name[1], "--help")
			all += help
		}
	}
	flag := regexp.MustCompile(`--[a-z][a-z0-9-]*`)
	known := flag.FindAllString(all, -1)
	for path, page := range pages() {
		for _, span := range regexp.MustCompile("`[^`]*`").FindAllString(fenced.ReplaceAllString(page, ""), -1) {
			for _, name := range flag.FindAllString(span, -1) {
				if !slices.Contains(known, name) && !elsewhere.MatchString(span[1:]) {
					t.Errorf("%s: there is no %s", path, name)
				}
			}
		}
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	t.Parallel()
	all, links := pages(), regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	anchor := func(heading string) string {
		return strings.ReplaceAll(regexp.MustCompile(`[^a-z0-9 -]`).ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
	}
	for path, page := range all {
		if path != "../README.md" && !strings.Contains(all["../README.md"], "("+strings.TrimPrefix(path, "../")+")") {
			t.Errorf("the README does not list %s", path)
		}
		for _, link := range links.FindAllStringSubmatch(fenced.ReplaceAllString(page, ""), -1) {
			target := path
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			_, err := os.Stat(target)
			headings := regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(all[target], -1)
			if err != nil || link[2] != "" && !slices.ContainsFunc(headings, func(h []string) bool { return anchor(h[1]) == link[2] }) {
				t.Errorf("%s: %s leads nowhere", path, link[0])
			}
		}
	}
}
