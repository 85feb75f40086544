package main

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/helmright/helmright/pkg/internal/dev/testnode"
)

// holdMigrations gives the chart's Job an image that runs until endMigrations says how it ends.
func (s *stage) holdMigrations() error {
	s.migrations.Store(testnode.Done)
	return s.replace("charts/app/templates/migrate.yaml", "{{ .Values.image }}", testnode.Unready.Image())
}

func (s *stage) runningMigrations(ctx context.Context) []corev1.Pod {
	list, err := s.pods.List(ctx, metav1.ListOptions{LabelSelector: "job-name", FieldSelector: "status.phase=Running"})
	if err != nil {
		return nil
	}
	return list.Items
}

// endMigrations has each running migration behave as the scene wants, until ctx ends. What fails is tried again.
func (s *stage) endMigrations(ctx context.Context) {
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		for _, pod := range s.runningMigrations(ctx) {
			patch := fmt.Appendf(nil, `{"metadata": {"annotations": {%q: %q}}}`, testnode.Annotation, s.migrations.Load())
			_, _ = s.pods.Patch(ctx, pod.Name, types.MergePatchType, patch, metav1.PatchOptions{})
		}
	}, 200*time.Millisecond)
}
