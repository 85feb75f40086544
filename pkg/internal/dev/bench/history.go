package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"
	helmrelease "helm.sh/helm/v3/pkg/release"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const longHistory = 200

// history checks that old revisions cost next to nothing.
func (b *bench) history(ctx context.Context) error {
	p, short, err := b.baseline(ctx, 1, "1 unchanged, 1 revision")
	if err != nil {
		return err
	}
	if err := p.age(ctx, longHistory); err != nil {
		return err
	}
	r, err := b.unchanged(ctx, p, fmt.Sprintf("1 unchanged, %d revisions", longHistory))
	if err != nil {
		return err
	}
	ratio := r.ours.Time.Seconds() / short.Time.Seconds()
	r.figure, r.goal, r.met = fmt.Sprintf("%.2fx as long", ratio), "1.5x", ratio <= 1.5
	b.rows = append(b.rows, r)
	return nil
}

// records holds the commands that read the history of a whole namespace against an apply that changes nothing.
func (b *bench) records(ctx context.Context) error {
	const revisions = 10
	p, err := b.standardProject(b.helmright, b.releases)
	if err != nil {
		return err
	}
	for i := range p.releases {
		p.releases[i].namespace = p.name
	}
	if _, err := p.apply(ctx, p.tool.apply); err != nil {
		return err
	}
	if err := p.age(ctx, revisions); err != nil {
		return err
	}
	label := fmt.Sprintf("%d releases of %d revisions: ", b.releases, revisions)
	unchanged, err := b.unchanged(ctx, p, label+"no change")
	if err != nil {
		return err
	}
	b.rows = append(b.rows, unchanged)
	for _, command := range []struct {
		label string
		args  []string
		rows  int
	}{
		{"history", []string{"history"}, b.releases * revisions},
		{"status --from-cluster", []string{"status", "--from-cluster", "-n", p.name}, b.releases},
	} {
		s, err := b.median(p.tool, label+command.label, func() (sample, error) { return p.measure(ctx, command.args...) })
		if err != nil {
			return err
		}
		if rows := strings.Count(s.stdout, " deployed ") + strings.Count(s.stdout, " superseded "); rows != command.rows {
			return fmt.Errorf("%s showed %d revisions, not %d", command.label, rows, command.rows)
		}
		ratio := s.Time.Seconds() / unchanged.ours.Time.Seconds()
		b.rows = append(b.rows, row{label: label + command.label, ours: s, figure: fmt.Sprintf("%.2fx as long", ratio), goal: "3x",
			met: ratio <= 3})
	}
	return nil
}

// age gives newly installed releases a history of that many revisions: copies of their record, and then a real upgrade.
func (p *project) age(ctx context.Context, revisions int) error {
	var copies errgroup.Group
	copies.SetLimit(8)
	for i, r := range p.releases {
		p.releases[i].revision = revisions
		copies.Go(func() error { return p.copyFirstRecord(ctx, r, revisions-1) })
	}
	if err := copies.Wait(); err != nil {
		return err
	}
	p.header = "helmDefaults: {historyMax: 0}\n"
	if _, err := p.apply(ctx, p.tool.apply); err != nil {
		return err
	}
	r := p.releases[0]
	kept, err := p.cluster.Client.CoreV1().Secrets(r.namespace).List(ctx, metav1.ListOptions{LabelSelector: "owner=helm,name=" + r.name})
	if err == nil && len(kept.Items) != revisions {
		err = fmt.Errorf("the history has %d revisions, not %d", len(kept.Items), revisions)
	}
	return err
}

func (p *project) copyFirstRecord(ctx context.Context, r release, last int) error {
	secrets := p.cluster.Client.CoreV1().Secrets(r.namespace)
	first, err := secrets.Get(ctx, recordName(r.name, 1), metav1.GetOptions{})
	if err != nil {
		return err
	}
	if err := secrets.Delete(ctx, first.Name, metav1.DeleteOptions{}); err != nil {
		return err
	}
	for revision := 1; revision <= last; revision++ {
		status := helmrelease.StatusSuperseded
		if revision == last {
			status = helmrelease.StatusDeployed
		}
		record, err := copyRecord(first, revision, status)
		if err != nil {
			return err
		}
		if _, err := secrets.Create(ctx, record, metav1.CreateOptions{}); err != nil {
			return err
		}
	}
	return nil
}

func recordName(release string, revision int) string {
	return fmt.Sprintf("sh.helm.release.v1.%s.v%d", release, revision)
}

func copyRecord(record *corev1.Secret, revision int, status helmrelease.Status) (*corev1.Secret, error) {
	unpacked, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(record.Data["release"])))
	if err != nil {
		return nil, err
	}
	var payload helmrelease.Release
	if err := json.NewDecoder(unpacked).Decode(&payload); err != nil {
		return nil, err
	}
	payload.Version, payload.Info.Status = revision, status
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	if err := errors.Join(json.NewEncoder(packer).Encode(payload), packer.Close()); err != nil {
		return nil, err
	}
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: recordName(payload.Name, revision), Labels: map[string]string{
			"owner": "helm", "name": payload.Name, "version": fmt.Sprint(revision), "status": status.String(),
		}},
		Type: record.Type,
		Data: map[string][]byte{"release": base64.StdEncoding.AppendEncode(nil, packed.Bytes())},
	}, nil
}
