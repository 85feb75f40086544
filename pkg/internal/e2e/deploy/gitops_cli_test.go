package deploy_test

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"filippo.io/age"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
	"github.com/helmright/helmright/pkg/internal/dev/testrepo"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/source/patch"
)

// syncArgoExample creates the example's objects as Argo CD would, and returns the Job's pod once it has been admitted.
func syncArgoExample(e *clitest.Env) corev1.PodSpec {
	ctx, core := e.Context(), e.Cluster.Client.CoreV1()
	_, err := core.Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		Name:   e.Namespace,
		Labels: map[string]string{"pod-security.kubernetes.io/enforce": "restricted", "pod-security.kubernetes.io/warn": "privileged"},
	}}, metav1.CreateOptions{})
	e.Must(err)
	e.Equal("whether rbac.yaml names a namespace of its own", strings.Contains(e.RepoFile("examples/argocd/rbac.yaml"), "namespace:"), false)
	built, err := patch.Kustomize(clitest.RepoPath("examples/argocd"))
	e.Must(err)
	objects, err := manifest.Parse(strings.ReplaceAll(built, "namespace: shop", "namespace: "+e.Namespace))
	e.Must(err)
	for _, object := range objects {
		body := &unstructured.Unstructured{Object: object.Body}
		resource, _ := meta.UnsafeGuessKindToResource(body.GroupVersionKind())
		_, err := e.Cluster.Dynamic.Resource(resource).Namespace(e.Namespace).Create(ctx, body, metav1.CreateOptions{FieldValidation: "Strict"})
		e.Must(err)
	}
	job, err := e.Cluster.Client.BatchV1().Jobs(e.Namespace).Get(ctx, "helmright", metav1.GetOptions{})
	e.Must(err)
	pod, err := core.Pods(e.Namespace).Create(ctx, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "helmright"}, Spec: job.Spec.Template.Spec},
		metav1.CreateOptions{})
	e.Must(err)
	return pod.Spec
}

func serviceAccountKubeconfig(e *clitest.Env, account string) string {
	token, err := e.Cluster.Client.CoreV1().ServiceAccounts(e.Namespace).CreateToken(e.Context(), account, &authenticationv1.TokenRequest{},
		metav1.CreateOptions{})
	e.Must(err)
	config := rest.AnonymousClientConfig(e.Cluster.Config)
	config.BearerToken = token.Status.Token
	kubeconfig, err := e.Cluster.WriteKubeconfig(config)
	e.Must(err)
	e.AwaitPermission("system:serviceaccount:"+e.Namespace+":"+account, "get", "secrets")
	return kubeconfig
}

func TestArgoCDJobDeploysWithItsOwnPermissions(t *testing.T) {
	e := clitest.New(t)
	pod := syncArgoExample(e)
	container, job := pod.Containers[0], e.Through(serviceAccountKubeconfig(e, pod.ServiceAccountName))
	if mount := container.VolumeMounts[0]; mount.MountPath != container.WorkingDir || mount.Name != pod.Volumes[0].Name {
		t.Fatalf("the first volume is not mounted at the working directory: %+v", mount)
	}
	files, err := e.Cluster.Client.CoreV1().ConfigMaps(e.Namespace).Get(t.Context(), pod.Volumes[0].ConfigMap.Name, metav1.GetOptions{})
	e.Must(err)

	repository := testrepo.NewRepository(t, testrepo.Options{}, e.QuickstartChart())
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
		e.Write("helmfile.yaml", edit.Replace(files.Data["helmfile.yaml"]))
		e.Jobs.Set(sync.hook)
		job.Run(sync.code, append(container.Args, "--drift")...).Says(" "+sync.action+" ").NeverSays("Warning", "forbidden")
	}
	page, err := e.Cluster.Client.CoreV1().ConfigMaps(e.Namespace).Get(t.Context(), "api", metav1.GetOptions{})
	if err != nil || page.Data["index.html"] != "Welcome" {
		t.Errorf("the release's page is %v, %v", page.Data, err)
	}
}

func TestPipelineExamplesWriteTheirReports(t *testing.T) {
	t.Parallel()
	for _, example := range []string{"examples/github-actions/deploy.yml", "examples/gitlab-ci/gitlab-ci.yml"} {
		t.Run(filepath.Base(example), func(t *testing.T) { runPipelineExample(clitest.NewLive(t), example) })
	}
}

func runPipelineExample(e *clitest.Env, example string) {
	e.Releases(clitest.Release("storefront", ""))
	e.QuickstartChart().Write(e.T, filepath.Join(e.Dir, "app"))
	lines := regexp.MustCompile(`(?m)(?:exec|-) helmright (.*)$`).FindAllStringSubmatch(e.RepoFile(example), -1)
	if len(lines) != 2 {
		e.Fatalf("%s has the commands %q, want a diff and an apply", example, lines)
	}
	key, err := age.GenerateX25519Identity()
	e.Must(err)
	runner := e.WithEnv("HELMRIGHT_AGE_KEY=" + key.String())
	variables := strings.NewReplacer(`"`, "", "$RUNNER_TEMP", e.TempDir(), "$PLAN_RECIPIENT", key.Recipient().String(),
		" reviewed.plan", " "+filepath.Join(e.TempDir(), "reviewed.plan"))
	for _, line := range lines {
		args, reports := strings.Fields(variables.Replace(line[1])), []string{}
		for i := range args[1:] {
			if args[i] == "--report-file" {
				args[i+1] = filepath.Join(e.TempDir(), filepath.Base(args[i+1]))
				reports = append(reports, args[i+1])
			}
		}
		runner.Run(0, args...)
		checkPipelineReports(e, reports)
	}
	e.Equal("history", e.History("storefront"), "deployed")
}

func checkPipelineReports(e *clitest.Env, paths []string) {
	e.Helper()
	if len(paths) == 0 {
		e.Error("the command writes no report")
	}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		e.Must(err)
		switch filepath.Ext(path) {
		case ".json":
			e.Must(json.Unmarshal(content, new(any)))
		case ".xml":
			e.Must(xml.Unmarshal(content, new(struct{})))
		}
		if !bytes.Contains(content, []byte("storefront")) || bytes.ContainsRune(content, '\x1b') {
			e.Errorf("%s should name the release, without colour:\n%s", filepath.Base(path), content)
		}
	}
}
