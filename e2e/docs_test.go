package e2e_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/voxkiln/voxkiln/internal/sample"
	"github.com/voxkiln/voxkiln/internal/service/launch"
)

var fenced = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```")

// pages returns the manual, by path.
func pages() map[string]string {
	all := map[string]string{}
	for _, path := range append(must(filepath.Glob("../docs/*.md")), "../README.md") {
		all[path] = string(must(os.ReadFile(path)))
	}
	return all
}

// commandsOf returns the lines of a page's shell blocks, and those after a prompt.
func commandsOf(page string) (lines []string) {
	for _, block := range fenced.FindAllStringSubmatch(page, -1) {
		for line := range strings.Lines(strings.ReplaceAll(block[2], "\\\n", "")) {
			line, prompted := strings.CutPrefix(strings.TrimPrefix(strings.TrimSpace(line), "- run: "), "$ ")
			if line, _, _ = strings.Cut(line, " # "); line != "" && (prompted || block[1] == "sh" || strings.HasPrefix(line, "voxkiln ")) {
				lines = append(lines, strings.Replace(strings.TrimSpace(line), "go run ./cmd/voxkiln", "voxkiln", 1))
			}
		}
	}
	return lines
}

// elsewhere matches the commands that build, install or reach another machine. Only their flags are checked.
var elsewhere = regexp.MustCompile(`^(\(?cd|go|make|npm|docker|kubectl) |example\.com|--listen :`)

func TestTheManualsCommandsRun(t *testing.T) {
	address, bin, small := embedded(t), t.TempDir(), model(800)
	if err := os.Symlink(binary, filepath.Join(bin, "voxkiln")); err != nil {
		t.Fatal(err)
	}
	importModels(t, address, map[string][]byte{"castle": small, "tree": small, "toadstool": small, "sentry": small})
	files, ran := map[string][]byte{
		"chair.glb": small, "knight.glb": small, "art/table.glb": small, "assets/lamp.glb": small, "assets/rug.glb": small,
		"rig.vox": sample.Rig(), "recipe.yaml": []byte("faces: 500"),
	}, 0
	for path, page := range pages() {
		dir := t.TempDir()
		for name, data := range files {
			if err := os.MkdirAll(filepath.Join(dir, filepath.Dir(name)), 0o700); err != nil || os.WriteFile(filepath.Join(dir, name), data, 0o600) != nil {
				t.Fatal(name, err)
			}
		}
		for _, line := range commandsOf(page) {
			if elsewhere.MatchString(line) {
				if _, after, found := strings.Cut(line, "voxkiln "); found && strings.Contains(after, " --") && !strings.HasPrefix(line, "kubectl") && !strings.HasPrefix(line, "docker") {
					voxkiln(t, 0, append(strings.Fields(after), "--help")...)
				}
				continue
			}
			shell := exec.Command("bash", "-c", `curl() { command curl --fail --silent --show-error "$@"; }; `+strings.ReplaceAll(line, "127.0.0.1:7420", address))
			shell.Dir = dir
			shell.Env = command([]string{"PATH=" + bin + ":" + os.Getenv("PATH"), "TMPDIR=" + dir, "VOXKILN_SERVER=" + address, "VOXKILN_LISTEN=127.0.0.1:0"}).Env
			switch ran++; {
			case line == "voxkiln demo": // A test of its own runs it.
			case strings.HasPrefix(line, "voxkiln serve"):
				shell.Args[2] = "exec " + strings.TrimSuffix(line, "&")
				must(launch.Start(shell, launch.Serving)).Kill()
			default:
				if output, err := shell.CombinedOutput(); err != nil {
					t.Errorf("%s: %s: %v\n%s", path, line, err, output)
				}
			}
		}
	}
	if ran < 25 {
		t.Errorf("only %d commands were found", ran)
	}
}

func TestTheManualsRecipesBake(t *testing.T) {
	rig, chair, kinds := writeFile(t, "rig.vox", sample.Rig()), writeFile(t, "chair.glb", model(800)), map[string]bool{}
	for _, page := range pages() {
		for _, block := range fenced.FindAllStringSubmatch(page, -1) {
			file := writeFile(t, "settings.yaml", []byte(block[2]))
			switch name, _, _ := strings.Cut(block[2], ":"); {
			case block[1] != "yaml" || strings.HasPrefix(name, "- "): // A list is a workflow's steps.
			case strings.Contains(block[2], "extends:"):
				kinds["profile"] = true
				voxkiln(t, 0, "bake", chair, "-o", t.TempDir(), "--profiles", file, "--profile", name)
			default:
				kinds["recipe"] = true
				voxkiln(t, 0, "bake", rig, "-o", t.TempDir(), "--recipe", file)
			}
		}
	}
	if len(kinds) != 2 {
		t.Errorf("found only %v", kinds)
	}
}

func TestTheManualNamesOnlyRealFlagsAndEveryFinding(t *testing.T) {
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
	anchor := func(heading string) string {
		return strings.ReplaceAll(regexp.MustCompile(`[^a-z0-9 -]`).ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
	}
	for path, page := range pages() {
		if path != "../README.md" && !strings.Contains(pages()["../README.md"], "(docs/"+filepath.Base(path)+")") {
			t.Errorf("the README does not list %s", path)
		}
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(fenced.ReplaceAllString(page, ""), -1) {
			target := path
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			_, err := os.Stat(target)
			headings := regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(pages()[target], -1)
			if err != nil || link[2] != "" && !slices.ContainsFunc(headings, func(h []string) bool { return anchor(h[1]) == link[2] }) {
				t.Errorf("%s: %s leads nowhere", path, link[0])
			}
		}
	}
}
