package e2e_test

import (
	"fmt"
	"os"
	"testing"
	"testing/fstest"

	"github.com/voxkiln/voxkiln/internal/sample"
)

func TestStudioFixesABakeInPlace(t *testing.T) {
	t.Parallel()
	models := t.TempDir()
	must(0, os.CopyFS(models, fstest.MapFS{
		"toadstool.glb":  {Data: model(600)},
		"chest.glb":      {Data: must(os.ReadFile(chest(t)))},
		"sentry.vox":     {Data: sample.Rig()},
		"sentry.yaml":    {Data: []byte(sample.RigRecipe)},
		"wrong.yaml":     {Data: []byte("faces: 100\nmax-bytes: -1000000\n")},
		"sign/sign.obj":  {Data: []byte(texturedOBJ)},
		"sign/sign.mtl":  {Data: []byte("newmtl paint\nmap_Kd wood.png\n")},
		"crate.obj":      {Data: []byte(tetrahedron)},
		"barrel.obj":     {Data: []byte(tetrahedron)},
		"keg.obj":        {Data: []byte(tetrahedron)},
		"old/barrel.obj": {Data: []byte(tetrahedron + "# an older one\n")},
	}))
	const format = "admin %s name=ada\nread %s\nwrite %s name=ann prefix=props/"
	tokens := fmt.Sprintf(format, tokenOf("admin"), tokenOf("read"), tokenOf("write"))
	driveStudio(t, "fixing.js", embedded(t, "--tokens", writeFile(t, "tokens.txt", []byte(tokens))), models)
}

const tetrahedron = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
