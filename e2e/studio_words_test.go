package e2e_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/recipe"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// choicesOf returns the words that each field of a message takes, by its name in JSON.
func choicesOf(m proto.Message) map[string][]string {
	choices := map[string][]string{}
	fields := m.ProtoReflect().Descriptor().Fields()
	for i := range fields.Len() {
		choices[fields.Get(i).JSONName()] = recipe.Choices(strings.ReplaceAll(string(fields.Get(i).Name()), "_", "-"))
	}
	return choices
}

// stringsIn returns the string literals of the Go files at some paths, but for their tests.
func stringsIn(paths ...string) (texts []string) {
	read := func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
			return err
		}
		for node := range ast.Preorder(must(parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution))) {
			if literal, ok := node.(*ast.BasicLit); ok && literal.Kind == token.STRING {
				texts = append(texts, must(strconv.Unquote(literal.Value)))
			}
		}
		return nil
	}
	for _, path := range paths {
		must(0, filepath.WalkDir(filepath.Join("..", path), read))
	}
	return texts
}

// recipeRefusals returns what the service says of wrong values of every setting, and of settings that do not go together.
func recipeRefusals() (messages []string) {
	files := []string{
		"{faces: 10, maxFaces: 20}", "{targetFaces: 30, maxFaces: 20}", "{keepHidden: yes, removeHidden: yes}", "{lods: 9, autoLods: yes}",
		"{resolution: 8, vpm: 8}", "{faces: 10, lods: 20}", "{up: z, forward: z}", "{engine: bevy, compress: meshopt}",
		"{allow: PART_REMOVED, failOn: PART_REMOVED}", "{maxBytes: 1, max-bytes: 2}",
		"rules: [{node: a}]", "rules: [{node: a, weight: 500}]", "rules: [{node: a, lock: yes, faces: 5}]", "faces: [", "max-byte: 1",
	}
	for name := range choicesOf(&voxkilnv1.Recipe{}) {
		for _, value := range []string{"-1000000", "0", "1.5", "4000000000", "1e11", "many", "''", "[1, 2]"} {
			files = append(files, fmt.Sprintf("%s: %s", name, value))
		}
	}
	var profiles recipe.Profiles
	for _, file := range files {
		r, err := recipe.Parse([]byte(file))
		if err == nil {
			r, err = profiles.Resolve(r)
		}
		if err == nil {
			err = profiles.CheckCeilings(r)
		}
		if err != nil {
			messages = append(messages, err.Error(), recipe.WhenInheriting(err).Error())
		}
	}
	inherited := must(recipe.Parse([]byte("{faces: 20, maxBytes: 2MB, lods: [9, 5], ground: yes, rules: [{node: a, lock: yes}]}")))
	slices.Sort(messages)
	return append(slices.Compact(messages), recipe.ResetRemedy(&voxkilnv1.Inheritance{Revision: 1, Recipe: inherited}))
}

func TestStudioHasAFieldForEverySettingAndWordsForEveryMessage(t *testing.T) {
	t.Parallel()
	var codes []string
	for _, kind := range fault.Kinds() {
		codes = append(codes, kind.Code)
	}
	for _, word := range stringsIn("proto/voxkiln/v1/words.go") {
		if len(word) > 2 && word == strings.ToUpper(word) {
			codes = append(codes, word)
		}
	}
	cmd := exec.CommandContext(t.Context(), "node", "browser/studio/words.js")
	cmd.Stdin = bytes.NewReader(must(json.Marshal(map[string]any{
		"settings": choicesOf(&voxkilnv1.Recipe{}),
		"lists":    map[string]any{"rules": choicesOf(&voxkilnv1.Rule{}), "blockColours": choicesOf(&voxkilnv1.BlockColour{})},
		"codes":    codes,
		"refusals": recipeRefusals(),
		"literals": stringsIn("pipeline", "internal/format", "internal/recipe", "internal/service/server/intake.go",
			"workers/spawn.go", "workers/crash.go", "workers/lifecycle.go", "proto/voxkiln/v1/loadout.go"),
	})))
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}
