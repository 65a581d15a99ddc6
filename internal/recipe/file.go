package recipe

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/voxkiln/voxkiln/internal/base/spelling"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// Parse reads a recipe in YAML or JSON. A manifest's "recipe" is one.
func Parse(data []byte) (*voxkilnv1.Recipe, error) {
	entries, err := ParseDocument(data, "faces: 6000")
	if err != nil {
		return nil, err
	}
	return Of(entries)
}

// ParseProfiles reads a studio's profiles in YAML or JSON: recipes by name. Each
// starts from the profile that its "extends" names, which is built in or
// earlier in the file; the default is "game".
func ParseProfiles(data []byte) (Profiles, error) {
	entries, err := ParseDocument(data, "console: {targetFaces: 20000}")
	if err != nil {
		return Profiles{}, err
	}
	return ProfilesOf(entries)
}

// ProfilesOf reads some entries as ParseProfiles reads a file.
func ProfilesOf(entries []Entry) (Profiles, error) {
	p := Profiles{own: map[string]profile{}}
	for _, e := range entries {
		name := strings.TrimSpace(e.Key)
		if _, given := p.own[name]; given {
			return Profiles{}, Errorf("line %d: profile %q is given twice: keep one", e.Line, name)
		}
		parsed, err := p.parseProfile(name, e)
		if err != nil {
			return Profiles{}, err
		}
		p.own[name] = parsed
	}
	return p, nil
}

func (p Profiles) parseProfile(name string, e Entry) (profile, error) {
	entries, err := EntriesOf(e.Value, "targetFaces: 20000")
	if err != nil {
		return profile{}, err
	}
	var settings, totals []Entry
	for _, e := range entries {
		key := spelling.Fold(e.Key)
		if key == "extends" {
			e.Key = "profile"
		}
		if strings.HasPrefix(key, "total") {
			totals = append(totals, e)
		} else {
			settings = append(settings, e)
		}
	}
	recipe, err := Of(settings)
	if err != nil {
		return profile{}, err
	}
	if builtIn[name] != nil && recipe.Profile == nil {
		recipe.Profile = &name
	}
	named := &voxkilnv1.LoadoutBudget{}
	if err := FillIn(named.ProtoReflect(), totals); err != nil {
		return profile{}, err
	}
	resolved, err := p.layOver(recipe)
	if err == nil {
		err = checkEncodings(resolved)
	}
	if err := cmp.Or(err, (&voxkilnv1.CheckLoadoutRequest{Budget: named}).Check()); err != nil {
		return profile{}, Errorf("line %d: profile %q: %v", e.Line, name, err)
	}
	all := &voxkilnv1.LoadoutBudget{}
	proto.Merge(all, p.own[resolved.GetProfile()].totals)
	proto.Merge(all, named)
	return profile{resolved, all}, nil
}

// An Entry is a name in a YAML file, with its value.
type Entry struct {
	Key   string
	Value *yaml.Node
	Line  int
}

// ParseDocument returns the entries at the top of a file. Its errors show the example of one.
func ParseDocument(data []byte, example string) ([]Entry, error) {
	var document, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(quotePatterns(data)))
	err := decoder.Decode(&document)
	if errors.Is(err, io.EOF) {
		return nil, Errorf("the file is empty: write settings such as %q", example)
	}
	if err == nil {
		err = decoder.Decode(&second)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, Errorf("%s: %s", strings.TrimPrefix(err.Error(), "yaml: "), syntaxRemedy(data))
	}
	if len(second.Content) > 0 && second.Content[0].Tag != "!!null" {
		return nil, Errorf("line %d: a second document starts: keep one in a file", second.Line)
	}
	if left := 1<<20 + 16*len(data); !spend(&document, &left, 0) {
		return nil, Errorf("the file's aliases repeat too much, or it is nested too deeply: write the settings out")
	}
	return EntriesOf(document.Content[0], example)
}

// barePattern matches a rule's selector whose pattern has no quotes, up to a comma, a brace, a comment or the line's end.
var barePattern = regexp.MustCompile(`\b(node|material|name):[ \t]+([^\s"'#,{}]+(?: +[^\s#,{}]+)*)`)

// bareKey matches a block's pattern that starts a line with *, as the key of a map.
var bareKey = regexp.MustCompile(`(?m)^( +)(\*[^\s"']*):(\s)`)

// bareFiles matches a pattern of files that starts with *, as the value of clips or an item of a list.
var bareFiles = regexp.MustCompile(`(?m)(\bclips: +|^ *- +|[\[,] *)(\*[^\s"',\]]*\.\w+)`)

// bareMatch matches a project's pattern that starts with *.
var bareMatch = regexp.MustCompile(`(\bmatch: +)(\*(?:[^\s"',{}]|\{[^\s{}]*\})*)`)

// quotePatterns lets people type a pattern such as *_glass, which YAML would take for an alias.
// A file that is sound as it stands is left alone.
func quotePatterns(data []byte) []byte {
	if yaml.Unmarshal(data, &yaml.Node{}) == nil {
		return data
	}
	data = bareMatch.ReplaceAll(data, []byte("$1'$2'"))
	data = bareKey.ReplaceAll(data, []byte("$1'$2':$3"))
	data = bareFiles.ReplaceAll(data, []byte("$1'$2'"))
	return barePattern.ReplaceAllFunc(data, func(selector []byte) []byte {
		if !bytes.ContainsAny(selector, "*?") {
			return selector
		}
		return barePattern.ReplaceAll(selector, []byte("$1: '$2'"))
	})
}

// slips are what editors and web pages put in a file, and that cannot be seen or look right.
var slips = []struct {
	pattern *regexp.Regexp
	remedy  string
}{
	{regexp.MustCompile(`(?m)^<{7} `), "resolve the merge conflict that starts on line %d"},
	{regexp.MustCompile("(?m)^```"), "remove the ``` on line %d"},
	{regexp.MustCompile(`(?m)^[ \t]*(//|/\*)`), "start the comment on line %d with #"},
	{regexp.MustCompile(`(?m)(^ *|:)\x{a0}`), "replace the no-break space on line %d with a plain one"},
	{regexp.MustCompile(`(?m)^ *\t+[\w-]`), "indent line %d with spaces, not tabs"},
	{regexp.MustCompile(`(?m)^[^#'\n]*"[^"\n]*\\([cdg-mopqswyzA-KMOQ-Z*]|[ux][^[:xdigit:]])`), `write / for each \ on line %d`},
}

func syntaxRemedy(data []byte) string {
	for _, slip := range slips {
		if at := slip.pattern.FindIndex(data); at != nil {
			return fmt.Sprintf(slip.remedy, 1+bytes.Count(data[:at[0]], []byte("\n")))
		}
	}
	if at := bytes.IndexRune(data, utf8.RuneError); at >= 0 && !bytes.Contains(data, []byte{0}) { // It finds what is not UTF-8.
		return fmt.Sprintf("line %d has a letter in another encoding, so save the file as UTF-8", 1+bytes.Count(data[:at], []byte("\n")))
	}
	return "the file must be YAML or JSON, in UTF-8"
}

// spend takes a node's size, with its aliases written out, from left, and reports whether that lasted.
func spend(node *yaml.Node, left *int, depth int) bool {
	const nodeBytes, deepest = 8, 32
	node = unalias(node)
	*left -= nodeBytes + len(node.Value)
	if *left < 0 || depth >= deepest {
		return false
	}
	return !slices.ContainsFunc(node.Content, func(n *yaml.Node) bool { return !spend(n, left, depth+1) })
}

// EntriesOf returns the entries of a map. Its error shows the example of one.
func EntriesOf(node *yaml.Node, example string) ([]Entry, error) {
	node = unalias(node)
	if node.Kind != yaml.MappingNode {
		return nil, Errorf("line %d: expected names with values, such as %q", node.Line, example)
	}
	var entries []Entry
	var merged []*yaml.Node
	for i := 0; i < len(node.Content); i += 2 {
		switch key, value := node.Content[i], unalias(node.Content[i+1]); {
		case key.Tag != "!!merge":
			entries = append(entries, Entry{key.Value, value, key.Line})
		case value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		default:
			merged = append(merged, value)
		}
	}
	return withMerged(entries, merged, example)
}

// withMerged adds the entries of the maps that YAML's key << names. A map's own come first, and then those of the earlier map.
func withMerged(entries []Entry, merged []*yaml.Node, example string) ([]Entry, error) {
	given := map[string]bool{}
	noted := 0
	for _, node := range merged {
		for ; noted < len(entries); noted++ {
			given[spelling.Fold(entries[noted].Key)] = true
		}
		more, err := EntriesOf(node, example)
		if err != nil {
			return nil, err
		}
		entries = append(entries, slices.DeleteFunc(more, func(e Entry) bool { return given[spelling.Fold(e.Key)] })...)
	}
	return entries, nil
}

func unalias(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// Of reads some entries as a recipe.
func Of(entries []Entry) (*voxkilnv1.Recipe, error) {
	recipe := &voxkilnv1.Recipe{}
	return recipe, FillIn(recipe.ProtoReflect(), entries)
}

// FillIn takes each value as it was typed, so that a file and a flag read alike.
func FillIn(message protoreflect.Message, entries []Entry) error {
	for _, e := range entries {
		field, err := fieldNamed(message.Descriptor().Fields(), e.Key)
		switch {
		case err != nil:
		case field.IsMap() && !message.Has(field):
			if err := fillColours(message.Mutable(field).Map(), e); err != nil {
				return err
			}
		case field.Message() != nil && !message.Has(field):
			if err := fillList(message.Mutable(field).List(), e); err != nil {
				return err
			}
		default:
			err = setFrom(message, field, e)
		}
		if err != nil {
			return Errorf("line %d: %v", e.Line, err)
		}
	}
	if rule, ok := message.Interface().(*voxkilnv1.Rule); ok && rule.GetExact() {
		keepSpaces(rule, entries)
	}
	return nil
}

// keepSpaces gives an exact rule its names as they were written, since a part's name may start or end with a space.
func keepSpaces(rule *voxkilnv1.Rule, entries []Entry) {
	names := map[string]*string{"node": rule.Node, "material": rule.Material}
	for _, e := range entries {
		if name := names[spelling.Fold(e.Key)]; name != nil && strings.TrimSpace(e.Value.Value) == *name {
			*name = e.Value.Value
		}
	}
}

// fillColours reads the colours of a recolour, each by the one that it replaces.
func fillColours(colours protoreflect.Map, e Entry) error {
	entries, err := EntriesOf(e.Value, "")
	if err != nil {
		return Errorf(`line %d: give %s as old and new, in quotes as # starts a comment: {"#283cc8": "#cc2828"}`, e.Line, e.Key)
	}
	for _, pair := range entries {
		key := protoreflect.ValueOfString(pair.Key).MapKey()
		if colours.Has(key) {
			return Errorf("line %d: %.40q is given twice: keep one", pair.Line, pair.Key)
		}
		colours.Set(key, protoreflect.ValueOfString(pair.Value.Value))
	}
	return nil
}

// fillList reads a list of settings, or a map of them by name.
func fillList(list protoreflect.List, e Entry) error {
	if e.Value.Kind == yaml.ScalarNode {
		return Errorf("line %d: %q holds further settings: give them as a list", e.Line, e.Key)
	}
	for i := 0; i < len(e.Value.Content); i++ {
		var entries []Entry
		if item := e.Value.Content[i]; e.Value.Kind == yaml.MappingNode {
			entries = []Entry{{"name", item, item.Line}}
			i++
		}
		if err := fillItem(list.AppendMutable().Message(), entries, unalias(e.Value.Content[i])); err != nil {
			return err
		}
		if list.Len() > mostVariants {
			return Errorf("line %d: %q has over %d entries: split the recipe", e.Line, e.Key, mostVariants)
		}
	}
	return nil
}

// fillItem reads one item of a list. named holds its name if that was its key, and a block may then have its look in short.
func fillItem(item protoreflect.Message, named []Entry, node *yaml.Node) error {
	block, isBlock := item.Interface().(*voxkilnv1.BlockColour)
	if !isBlock || len(named) == 0 || node.Kind != yaml.ScalarNode {
		own, err := EntriesOf(node, "name: head")
		if err != nil {
			return err
		}
		return FillIn(item, append(named, own...))
	}
	if node.Tag == "!!null" {
		return Errorf(`line %d: the block has no value, as # starts a comment: put its colour in quotes, such as "#c0392b"`, named[0].Line)
	}
	if err := setLook(block, node.Value); err != nil {
		return Errorf("line %d: %v", node.Line, err)
	}
	return FillIn(item, named)
}

func setFrom(message protoreflect.Message, field protoreflect.FieldDescriptor, e Entry) error {
	items := []*yaml.Node{e.Value}
	if e.Value.Kind == yaml.SequenceNode {
		items = e.Value.Content
	}
	if len(items) == 0 && field.IsList() && field.Name() != "outputs" { // as a manifest says that there are none
		return nil
	}
	var words []string
	for _, item := range items {
		numbers := []*yaml.Node{unalias(item)}
		if numbers[0].Kind == yaml.SequenceNode && isVector(field) { // a list of vectors
			numbers = numbers[0].Content
		}
		for _, word := range numbers {
			word = unalias(word)
			switch {
			case word.Kind != yaml.ScalarNode:
				return Errorf("%q holds further settings: give it a single value or a list", e.Key)
			case word.Tag != "!!null":
				words = append(words, word.Value)
			case field.Name() == "colour" || field.Name() == "only":
				return Errorf(`%s has no value, as # starts a comment: put it in quotes, such as "#c0392b"`, field.Name())
			}
		}
	}
	if field.Name() == "shape" && slices.Equal(words, []string{""}) { // as a manifest says that there is none
		return nil
	}
	if field.Name() == "action" && slices.Equal(words, []string{"recolor"}) {
		words[0] = ActionRecolour
	}
	// The names of parts are kept exactly, commas and all.
	if field.IsList() && field.Kind() == protoreflect.StringKind && Choices(flagName(field)) == nil && !message.Has(field) {
		for _, word := range words {
			message.Mutable(field).List().Append(protoreflect.ValueOfString(word))
		}
		return nil
	}
	return set(message, e.Key, strings.Join(words, ", "))
}
