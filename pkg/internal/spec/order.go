package spec

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/helmright/helmright/pkg/internal/spec/graph"
)

// Node is a release, or the start or end of a file. Files have nodes of their own
// so that ordering two of them takes edges in proportion to their releases, not to the pairs.
type Node struct {
	Release *Release
	file    *File
	end     bool
}

// Graph joins releases by their needs and by the order of their files.
// A need that is not among releases is passed over.
func Graph(releases []*Release) (*graph.Graph[Node], error) {
	byID := make(map[ID][]Node, len(releases))
	byFile := map[*File][]Node{}
	nodes := make([]Node, len(releases))
	for i, release := range releases {
		nodes[i] = Node{Release: release}
		byID[release.ID] = append(byID[release.ID], nodes[i])
		byFile[release.File] = append(byFile[release.File], nodes[i])
	}
	g, err := graph.New(nodes, func(node Node) (needs []Node) {
		switch {
		case node.Release != nil:
			if file := node.Release.File; file != nil && len(file.After) > 0 {
				needs = append(needs, Node{file: file})
			}
			for _, id := range node.Release.Needs {
				needs = append(needs, byID[id]...)
			}
		case node.end:
			needs = append([]Node{{file: node.file}}, byFile[node.file]...)
		default:
			for _, earlier := range node.file.After {
				needs = append(needs, Node{file: earlier, end: true})
			}
		}
		return needs
	})
	if cycle, ok := errors.AsType[*graph.CycleError[Node]](err); ok {
		return nil, describeCycle(cycle.Path)
	}
	return g, err
}

func describeCycle(path []Node) error {
	ring := slices.DeleteFunc(slices.Clone(path[1:]), func(node Node) bool { return node.Release == nil })
	if len(ring) == 0 {
		return fmt.Errorf("%s: this file has to run after itself", path[0].file.Path)
	}
	first := ring[len(ring)-1].Release
	names := []string{first.String()}
	for _, node := range ring {
		names = append(names, node.Release.String())
	}
	advice := "remove one of these needs"
	if len(ring) < len(path)-1 {
		advice += ", or reorder `helmfiles:`, where each file waits for those before it"
	}
	return fmt.Errorf("%s: needs form a cycle: %s; %s", first.Source, strings.Join(names, " -> "), advice)
}

// Sort lists releases with each after those it waits for.
func Sort(releases []*Release) ([]*Release, error) {
	g, err := Graph(releases)
	if err != nil {
		return nil, err
	}
	return releasesOf(g.Order()), nil
}

// Layers groups releases so that each waits only for releases of earlier groups.
func Layers(releases []*Release) ([][]*Release, error) {
	g, err := Graph(releases)
	if err != nil {
		return nil, err
	}
	var layers [][]*Release
	for _, layer := range g.Layers(func(node Node) bool { return node.Release != nil }) {
		layers = append(layers, releasesOf(layer))
	}
	return layers, nil
}

func releasesOf(nodes []Node) []*Release {
	releases := make([]*Release, 0, len(nodes))
	for _, node := range nodes {
		if node.Release != nil {
			releases = append(releases, node.Release)
		}
	}
	return releases
}
