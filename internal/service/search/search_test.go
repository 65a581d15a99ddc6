package search_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/voxkiln/voxkiln/internal/service/search"
)

func tableOf(entries ...search.Entry) *search.Table {
	table := &search.Table{}
	for _, e := range entries {
		table.Set(e)
	}
	return table
}

func idsOf(r search.Result) string {
	var ids []string
	for _, e := range r.Entries {
		ids = append(ids, e.ID)
	}
	return strings.Join(ids, " ")
}

var everywhere = []string{""}

func TestWordsAreFoundHoweverTheyAreWritten(t *testing.T) {
	for _, tt := range []struct {
		text          string
		finds, misses []string
	}{
		{"lamp post", []string{"trellis_lamp_post", "LampPost", "lamppost", "props/post-lamp.02"}, []string{"lamp", "post"}},
		{"LAMPpost", []string{"trellis_lamp_post", "Lamp Post"}, []string{"lamp_tall_post"}},
		{" post  red ", []string{"red_lamppost"}, []string{"lamppost"}},
		{"wall a", []string{"wall_a", "WallA", "a-wall", "wall_big_A2"}, []string{"wall_b", "wall"}},
		{"2 lod", []string{"tree_lod2", "treeLOD2"}, []string{"tree_lod12"}},
		{"la hd", []string{"HDLamp"}, []string{"shdlamp"}},
		{"erable", []string{"\u00c9rable", "E\u0301rable"}, []string{"arable"}},
		{"e\u0301rable", []string{"\u00c9rable", "erable"}, nil},
		{"strasse lodz", []string{"Łódź/Straße"}, nil},
		{"ΟΔΟΣ", []string{"οδός"}, nil},
		{"istanbul isik", []string{"İstanbul_ışık"}, nil},
		{"ｌａｍｐ", []string{"lamp"}, nil},
		{"木 椅子", []string{"椅子木製"}, []string{"椅子"}},
		{"か", []string{"かさ"}, []string{"がけ", "か\u3099け"}},
		{"나무", []string{"\u1102\u1161\u1106\u116e"}, []string{"나물"}},
		{"🌲", []string{"big🌲"}, []string{"big🌳"}},
		{"/", []string{"a/b"}, []string{"a_b"}},
		{" ", []string{"any"}, nil},
	} {
		for _, id := range slices.Concat(tt.finds, tt.misses) {
			query := search.Query{Filter: search.Filter{Text: tt.text}, Prefixes: everywhere}
			found := tableOf(search.Entry{ID: id, State: search.Published}).Search(query).Total == 1
			if found != slices.Contains(tt.finds, id) {
				t.Errorf("%q finds %q: %t", tt.text, id, found)
			}
		}
	}
}

var shelf = []search.Entry{
	{ID: "b/2", State: search.Published, Time: 4, SizeBytes: 10, GPUBytes: 3, Tags: []string{"x", "y", "x"}},
	{ID: "a/1", State: search.Published, Time: 1, SizeBytes: 10, GPUBytes: 9, Tags: []string{"y"}},
	{ID: "c/3", State: search.Published, Time: 2, SizeBytes: 30, GPUBytes: 1, Tags: []string{"secret"}},
	{ID: "b/1", State: search.Published, Time: 3, SizeBytes: 20, GPUBytes: 3},
	{ID: "b/0", State: search.Deleted, Tags: []string{"old"}},
}

func TestEachOrderIsTheSameByOffsetAndByPlace(t *testing.T) {
	table := tableOf(shelf...)
	for order, text := range map[search.Order]string{
		search.ByName: "a/1 b/1 b/2 c/3",
		search.ByDate: "b/2 b/1 c/3 a/1",
		search.BySize: "c/3 b/1 a/1 b/2",
		search.ByGPU:  "a/1 b/1 b/2 c/3",
	} {
		want := strings.Fields(text)
		for _, reverse := range []bool{false, true} {
			var after *search.Place
			for i, id := range want {
				byOffset := table.Search(search.Query{Prefixes: everywhere, Order: order, Reverse: reverse, Limit: 1, Offset: i})
				byPlace := table.Search(search.Query{Prefixes: everywhere, Order: order, Reverse: reverse, Limit: 1, After: after})
				if idsOf(byOffset) != id || !reflect.DeepEqual(byPlace, byOffset) || byPlace.Total != 4 || byPlace.More != (i < 3) {
					t.Fatalf("by %s, reversed %t, page %d is %v and %v, want %s", order, reverse, i, byOffset, byPlace, id)
				}
				after = new(order.Place(&byPlace.Entries[0]))
			}
			slices.Reverse(want)
		}
	}
}

func TestAPageOfManyIsThatOfAWholeSort(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	entries := make([]search.Entry, 300)
	for i := range entries {
		entries[i] = search.Entry{ID: fmt.Sprintf("%03d", i), State: search.Published, SizeBytes: random.Int64N(40)}
	}
	table := tableOf(entries...)
	slices.SortStableFunc(entries, func(a, b search.Entry) int { return int(b.SizeBytes - a.SizeBytes) })
	for _, reverse := range []bool{false, true} {
		for offset := 0; offset < len(entries); offset += 10 {
			got := table.Search(search.Query{Prefixes: everywhere, Order: search.BySize, Reverse: reverse, Offset: offset, Limit: 10})
			if want := entries[offset:][:10]; !reflect.DeepEqual(got.Entries, want) {
				t.Fatalf("reversed %t, from %d: got %v, want %v", reverse, offset, got.Entries, want)
			}
		}
		slices.Reverse(entries)
	}
}

func TestTotalsAndTagsAreOfWhatWasFound(t *testing.T) {
	data, err := tableOf(shelf...).Encode()
	if err != nil {
		t.Fatal(err)
	}
	table, err := search.Decode(data)
	if err != nil {
		t.Fatal(err)
	}
	for want, q := range map[string]search.Query{
		"3 [{y 2} {x 1}] a/1 b/1": {Prefixes: []string{"a/", "b/"}},
		"1 [{x 1} {y 1}] b/2":     {Prefixes: everywhere, Filter: search.Filter{Tags: []string{"y", "x"}}},
		"1 [{old 1}] b/0":         {Prefixes: everywhere, Filter: search.Filter{Deleted: true}},
		"1 [{secret 1}] ":         {Prefixes: []string{"c"}, Offset: 7},
		"0 [] ":                   {},
	} {
		q.Limit = 2
		q.MostTags = 2
		r := table.Search(q)
		if got := fmt.Sprint(r.Total, " ", r.Tags, " ", idsOf(r)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
