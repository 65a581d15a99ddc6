package recipe_test

import (
	"fmt"
	"testing"

	"github.com/voxkiln/voxkiln/internal/recipe"
)

func TestPatternsNeedNoQuotes(t *testing.T) {
	for _, pattern := range []string{"*_glass", "*", "G?m*", "?", "*Left Door*", "Left Door ?", "Wheel*", "*.001", "*Tür"} {
		rule, err := recipe.ParseRule("node: " + pattern + ", material: " + pattern + ", lock: true")
		if err != nil || rule.GetNode() != pattern || rule.GetMaterial() != pattern {
			t.Errorf("%s: got %v, %v", pattern, rule, err)
		}
		for _, layout := range []string{
			"rules:\n  - name: %s\n    lock: true\n",
			"rules:\r\n  - lock: true\r\n    name: %s  # panes\r\n",
			"rules: [{lock: true, name: %s}]",
		} {
			file, err := recipe.Parse(fmt.Appendf(nil, layout, pattern))
			if err != nil || len(file.Rules) != 1 || file.Rules[0].GetName() != pattern {
				t.Errorf("%s in %q: got %v, %v", pattern, layout, file, err)
			}
		}
	}
}
