package command_test

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"

	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
	"github.com/helmright/helmright/pkg/internal/dev/testrepo"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/source/patch"
)

const repoRoot = "../../.."

func (w *world) repoFile(path string) string {
	w.Helper()
	content, err := os.ReadFile(filepath.Join(repoRoot, path))
	w.must(err)
	return string(content)
}

func (w *world) quickstartChart() testrepo.Files {
	const dir = "examples/quickstart/charts/app/"
	files := testrepo.Files{}
	w.must(fs.WalkDir(os.DirFS(filepath.Join(repoRoot, dir)), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = w.repoFile(dir + path)
		}
		return err
	}))
	return files
}

// awaitRight waits until the server's authorizer has caught up with a new binding.
func (w *world) awaitRight(user, verb, resource string) {
	w.Helper()
	testcluster.Eventually(w, "the binding to take effect", func() bool {
		review, err := w.cluster.Client.AuthorizationV1().SubjectAccessReviews().Create(w.Context(), &authorizationv1.SubjectAccessReview{
			Spec: authorizationv1.SubjectAccessReviewSpec{
				User: user, ResourceAttributes: &authorizationv1.ResourceAttributes{Namespace: w.ns, Verb: verb, Resource: resource},
			},
		}, metav1.CreateOptions{})
		return err == nil && review.Status.Allowed
	})
}

// syncArgoExample creates the example's objects as Argo CD would, and returns the Job's pod once it has been admitted.
func (w *world) syncArgoExample() corev1.PodSpec {
	ctx, core := w.Context(), w.cluster.Client.CoreV1()
	_, err := core.Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		Name:   w.ns,
		Labels: map[string]string{"pod-security.kubernetes.io/enforce": "restricted", "pod-security.kubernetes.io/warn": "privileged"},
	}}, metav1.CreateOptions{})
	w.must(err)
	built, err := patch.Kustomize(filepath.Join(repoRoot, "examples/argocd"))
	w.must(err)
	objects, err := manifest.Parse(strings.ReplaceAll(built, "namespace: shop", "namespace: "+w.ns))
	w.must(err)
	for _, object := range objects {
		body := &unstructured.Unstructured{Object: object.Body}
		resource, _ := meta.UnsafeGuessKindToResource(body.GroupVersionKind())
		_, err := w.cluster.Dynamic.Resource(resource).Namespace(w.ns).Create(ctx, body, metav1.CreateOptions{FieldValidation: "Strict"})
		w.must(err)
	}
	job, err := w.cluster.Client.BatchV1().Jobs(w.ns).Get(ctx, "helmright", metav1.GetOptions{})
	w.must(err)
	pod, err := core.Pods(w.ns).Create(ctx, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "helmright"}, Spec: job.Spec.Template.Spec}, metav1.CreateOptions{})
	w.must(err)
	return pod.Spec
}

func (w *world) serviceAccountKubeconfig(account string) string {
	token, err := w.cluster.Client.CoreV1().ServiceAccounts(w.ns).CreateToken(w.Context(), account, &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	w.must(err)
	config := rest.AnonymousClientConfig(w.cluster.Config)
	config.BearerToken = token.Status.Token
	kubeconfig, err := w.cluster.WriteKubeconfig(config)
	w.must(err)
	w.awaitRight("system:serviceaccount:"+w.ns+":"+account, "get", "secrets")
	return kubeconfig
}

func TestArgoCDJobDeploysWithItsOwnRights(t *testing.T) {
	t.Setenv("HELMRIGHT_CACHE_HOME", t.TempDir())
	w := newSerialWorld(t)
	pod := w.syncArgoExample()
	container, job := pod.Containers[0], w.through(w.serviceAccountKubeconfig(pod.ServiceAccountName))
	if mount := container.VolumeMounts[0]; mount.MountPath != container.WorkingDir || mount.Name != pod.Volumes[0].Name {
		t.Fatalf("the first volume is not mounted at the working directory: %+v", mount)
	}
	files, err := w.cluster.Client.CoreV1().ConfigMaps(w.ns).Get(t.Context(), pod.Volumes[0].ConfigMap.Name, metav1.GetOptions{})
	w.must(err)

	repository := testrepo.NewRepository(t, testrepo.Options{}, w.quickstartChart())
	for _, sync := range []struct {
		greeting string
		hook     testcluster.Outcome
		code     int
		action   string
	}{
		{"Hello", testcluster.Succeed, 0, "install"},
		{"Hello", testcluster.Succeed, 0, "none"},
		{"Welcome", testcluster.Fail, 1, "upgrade"},
		{"Welcome", testcluster.Succeed, 0, "recover"},
	} {
		edit := strings.NewReplacer("https://charts.example.com", repository.URL, "Hello", sync.greeting)
		w.write("helmfile.yaml", edit.Replace(files.Data["helmfile.yaml"]))
		w.jobs.Set(sync.hook)
		job.run(sync.code, container.Args...).says(" "+sync.action+" ").neverSays("Warning", "forbidden")
	}
	page, err := w.cluster.Client.CoreV1().ConfigMaps(w.ns).Get(t.Context(), "api", metav1.GetOptions{})
	if err != nil || page.Data["index.html"] != "Welcome" {
		t.Errorf("the release's page is %v, %v", page.Data, err)
	}
}

func TestPipelineExamplesWriteTheirReports(t *testing.T) {
	t.Parallel()
	commandLine := regexp.MustCompile(`(?m)(?:exec|-) helmright (.*)$`)
	for _, example := range []string{"examples/github-actions/deploy.yml", "examples/gitlab-ci/gitlab-ci.yml"} {
		w := newSerialWorld(t)
		w.state(release("storefront", ""))
		w.quickstartChart().Write(t, filepath.Join(w.dir, "app"))
		lines := commandLine.FindAllStringSubmatch(w.repoFile(example), -1)
		if len(lines) != 2 {
			t.Fatalf("%s has the commands %q, want a diff and an apply", example, lines)
		}
		for _, line := range lines {
			args, reports := strings.Fields(strings.ReplaceAll(line[1], `"`, "")), []string{}
			for i := range args[1:] {
				if args[i] == "--report-file" {
					args[i+1] = filepath.Join(t.TempDir(), filepath.Base(args[i+1]))
					reports = append(reports, args[i+1])
				}
			}
			w.run(0, args...)
			w.checkPipelineReports(reports)
		}
	}
}

func (w *world) checkPipelineReports(paths []string) {
	w.Helper()
	if len(paths) == 0 {
		w.Error("the command writes no report")
	}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		w.must(err)
		switch filepath.Ext(path) {
		case ".json":
			w.must(json.Unmarshal(content, new(any)))
		case ".xml":
			w.must(xml.Unmarshal(content, new(struct{})))
		}
		if !bytes.Contains(content, []byte("storefront")) || bytes.ContainsRune(content, '\x1b') {
			w.Errorf("%s should name the release, without colour:\n%s", filepath.Base(path), content)
		}
	}
}
