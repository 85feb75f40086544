package storage

import (
	"context"
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	core "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/spec"
)

const (
	recordKey = "release"
	// scanPage bounds the size of one answer, since a record may take a mebibyte.
	scanPage = 500
)

// objectBackend keeps records in Secrets or ConfigMaps. Unlike Helm's drivers, it lists
// metadata alone and writes with a precondition.
type objectBackend struct {
	cluster *kube.Cluster
	kind    recordKind
}

// recordKind hides the differences between Secrets and ConfigMaps.
type recordKind interface {
	resource() string
	read(ctx context.Context, namespace, name string) (metav1.ObjectMeta, []byte, error)
	// page reads one page of a list, and returns the token of the next.
	page(ctx context.Context, namespace string, options metav1.ListOptions, each func(metav1.ObjectMeta, []byte)) (string, error)
	// write creates the object if metadata has no resource version.
	write(ctx context.Context, metadata metav1.ObjectMeta, data []byte, dryRun []string) (metav1.ObjectMeta, error)
}

func (s *objectBackend) list(ctx context.Context, namespace, selector string) ([]Head, error) {
	return s.listAt(ctx, namespace, selector, "")
}

func (s *objectBackend) listCached(ctx context.Context, namespace, selector string) ([]Head, error) {
	return s.listAt(ctx, namespace, selector, "0")
}

func (s *objectBackend) listAt(ctx context.Context, namespace, selector, version string) ([]Head, error) {
	list, err := s.cluster.Metadata.Resource(corev1.SchemeGroupVersion.WithResource(s.kind.resource())).
		Namespace(namespace).List(ctx, metav1.ListOptions{LabelSelector: "owner=helm," + selector, ResourceVersion: version})
	if err != nil {
		return nil, err
	}
	heads := make([]Head, 0, len(list.Items))
	for _, item := range list.Items {
		// A copy under another name, such as somebody's backup, is not a revision.
		if head := headOf(item.ObjectMeta); head.ID.objectName() == item.Name {
			heads = append(heads, head)
		}
	}
	return heads, nil
}

func (s *objectBackend) scan(ctx context.Context, namespace, selector string, each func(Head, []byte)) (err error) {
	options := metav1.ListOptions{LabelSelector: "owner=helm," + selector, Limit: scanPage}
	for {
		options.Continue, err = s.kind.page(ctx, namespace, options, func(metadata metav1.ObjectMeta, data []byte) {
			if head := headOf(metadata); head.ID.objectName() == metadata.Name {
				each(head, data)
			}
		})
		if err != nil || options.Continue == "" {
			return err
		}
	}
}

func headOf(metadata metav1.ObjectMeta) Head {
	revision, _ := strconv.Atoi(metadata.Labels["version"]) // 0 matches no record's name
	metadata.ManagedFields = nil
	return Head{
		ID:     RecordID{metadata.Namespace, metadata.Labels["name"], revision},
		Status: spec.Status(metadata.Labels["status"]), Metadata: metadata,
	}
}

func (s *objectBackend) get(ctx context.Context, id RecordID) (*Record, error) {
	metadata, data, err := s.kind.read(ctx, id.Namespace, id.objectName())
	if apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("%w: revision %d is gone", ErrConflict, id.Revision)
	} else if err != nil {
		return nil, err
	}
	raw, err := unpack(data)
	if err != nil {
		return nil, &UnreadableError{id, err}
	}
	head := headOf(metadata)
	head.ID = id
	return newRecord(head, raw)
}

func (s *objectBackend) create(ctx context.Context, record *Record, dryRun []string) error {
	return s.write(ctx, record, dryRun)
}

func (s *objectBackend) update(ctx context.Context, record *Record, dryRun []string) error {
	return s.write(ctx, record, dryRun)
}

func (s *objectBackend) write(ctx context.Context, record *Record, dryRun []string) error {
	data, err := pack(record.raw)
	if err != nil {
		return err
	}
	metadata, err := s.kind.write(ctx, record.storedMetadata(), data, dryRun)
	isUpdate := record.Metadata.ResourceVersion != ""
	if apierrors.IsAlreadyExists(err) || isUpdate && (apierrors.IsConflict(err) || apierrors.IsNotFound(err)) {
		return fmt.Errorf("%w: revision %d", ErrConflict, record.ID.Revision)
	} else if err != nil {
		return err
	}
	record.Metadata = metadata
	return nil
}

func (s *objectBackend) remove(ctx context.Context, head Head, dryRun []string) error {
	err := s.cluster.Metadata.Resource(corev1.SchemeGroupVersion.WithResource(s.kind.resource())).
		Namespace(head.ID.Namespace).Delete(ctx, head.ID.objectName(), metav1.DeleteOptions{
		Preconditions: &metav1.Preconditions{UID: &head.Metadata.UID}, DryRun: dryRun,
	})
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

type secrets struct{ client core.CoreV1Interface }

func (secrets) resource() string { return "secrets" }

func (s secrets) read(ctx context.Context, namespace, name string) (metav1.ObjectMeta, []byte, error) {
	secret, err := s.client.Secrets(namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return metav1.ObjectMeta{}, nil, err
	}
	return secret.ObjectMeta, secret.Data[recordKey], nil
}

func (s secrets) page(
	ctx context.Context, namespace string, options metav1.ListOptions, each func(metav1.ObjectMeta, []byte),
) (string, error) {
	list, err := s.client.Secrets(namespace).List(ctx, options)
	if err != nil {
		return "", err
	}
	for _, item := range list.Items {
		each(item.ObjectMeta, item.Data[recordKey])
	}
	return list.Continue, nil
}

func (s secrets) write(ctx context.Context, metadata metav1.ObjectMeta, data []byte, dryRun []string) (metav1.ObjectMeta, error) {
	secret := &corev1.Secret{ObjectMeta: metadata, Type: "helm.sh/release.v1", Data: map[string][]byte{recordKey: data}}
	secret, err := put(ctx, s.client.Secrets(metadata.Namespace), secret, dryRun)
	if err != nil {
		return metav1.ObjectMeta{}, err
	}
	return secret.ObjectMeta, nil
}

type configMaps struct{ client core.CoreV1Interface }

func (configMaps) resource() string { return "configmaps" }

func (c configMaps) read(ctx context.Context, namespace, name string) (metav1.ObjectMeta, []byte, error) {
	configMap, err := c.client.ConfigMaps(namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return metav1.ObjectMeta{}, nil, err
	}
	return configMap.ObjectMeta, []byte(configMap.Data[recordKey]), nil
}

func (c configMaps) page(
	ctx context.Context, namespace string, options metav1.ListOptions, each func(metav1.ObjectMeta, []byte),
) (string, error) {
	list, err := c.client.ConfigMaps(namespace).List(ctx, options)
	if err != nil {
		return "", err
	}
	for _, item := range list.Items {
		each(item.ObjectMeta, []byte(item.Data[recordKey]))
	}
	return list.Continue, nil
}

func (c configMaps) write(ctx context.Context, metadata metav1.ObjectMeta, data []byte, dryRun []string) (metav1.ObjectMeta, error) {
	configMap := &corev1.ConfigMap{ObjectMeta: metadata, Data: map[string]string{recordKey: string(data)}}
	configMap, err := put(ctx, c.client.ConfigMaps(metadata.Namespace), configMap, dryRun)
	if err != nil {
		return metav1.ObjectMeta{}, err
	}
	return configMap.ObjectMeta, nil
}

type putter[T any] interface {
	Create(context.Context, T, metav1.CreateOptions) (T, error)
	Update(context.Context, T, metav1.UpdateOptions) (T, error)
}

func put[T metav1.Object](ctx context.Context, client putter[T], object T, dryRun []string) (T, error) {
	if object.GetResourceVersion() == "" {
		return client.Create(ctx, object, metav1.CreateOptions{FieldManager: kube.FieldManager, DryRun: dryRun})
	}
	return client.Update(ctx, object, metav1.UpdateOptions{FieldManager: kube.FieldManager, DryRun: dryRun})
}
