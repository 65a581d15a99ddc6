package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/voxkiln/voxkiln/pipeline"
)

// version is set by the linker in a release. Otherwise it is the module's, which Go takes from git.
var version string

func describeVersion() string {
	var module string
	if info, ok := debug.ReadBuildInfo(); ok {
		module = info.Main.Version
	}
	release := cmp.Or(version, module, "(devel)")
	return fmt.Sprintf("%s (pipeline %s, %s, %s/%s)", release, pipeline.Version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

// versionCommand is for those who try it before --version.
func versionCommand(out *output) *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version", Hidden: true, Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) { out.printf("voxkiln version %s\n", describeVersion()) },
	}
}
