package main

import (
	"github.com/spf13/cobra"

	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// voxelCommand is bake with no mesh output, and so without the flags that shape one in its help.
func voxelCommand(out *output) *cobra.Command {
	cmd := bakeCommand(out, true)
	for _, name := range []string{"textures", "effort", "join", "lock-borders", "keep-hidden", "remove-hidden"} {
		cmd.Flags().Lookup(name).Hidden = true
	}
	cmd.Flags().Lookup("outputs").Usage = outputsHelp(voxkilnv1.KindMesh)
	return cmd
}

func voxelizeCommand(out *output) *cobra.Command {
	cmd := voxelCommand(out)
	cmd.Flags().Lookup("lods").Hidden = true
	cmd.Flags().Lookup("lod-layout").Hidden = true
	cmd.Use = "voxelize INPUT... -o DIR"
	cmd.Short = "Turn meshes into voxels"
	cmd.Long = "Voxelize is bake with no mesh output: it writes voxels.vox and preview.png, and for a rig its parts and blocks.glb."
	cmd.Example = "  voxkiln voxelize chair.glb -o voxels --vpm 32\n  voxkiln voxelize knight.glb -o voxels --rig"
	return cmd
}

func resampleCommand(out *output) *cobra.Command {
	cmd := voxelCommand(out)
	cmd.Use = "resample INPUT... -o DIR [--vpm N]"
	cmd.Short = "Bring voxels or a rig to a new density"
	cmd.Long = "Resample is bake with no mesh output. Every part comes out at scale 1 and at --vpm voxels a metre.\n" +
		"Without --vpm or --resolution the voxels stay as they are, and --scale changes only their size."
	cmd.Example = "  voxkiln resample rig.vox -o small --scale 0.5 --vpm 32   # half as many voxels a side"
	return cmd
}
