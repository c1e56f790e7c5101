package aws_test

import (
	"os/exec"
	"strings"
	"testing"
)

func TestOnlyThisPackageAndTheCommandLinkTheSDK(t *testing.T) {
	const module, sdk = "github.com/cfnset/cfnset/", " github.com/aws/"
	listing := must(exec.Command("go", "list", "-e", "-f", `{{.ImportPath}}/ {{join .Deps " "}}`, module+"...").Output())
	linking := 0
	for line := range strings.Lines(string(listing)) {
		name, _, _ := strings.Cut(strings.TrimPrefix(line, module), " ")
		if !strings.Contains(line, sdk+"aws-sdk-go") && !strings.Contains(line, sdk+"smithy-go") {
			continue
		}
		if linking++; !strings.HasPrefix(name, "execute/aws/") && !strings.HasPrefix(name, "examples/cfnset/") {
			t.Errorf("%s links the AWS SDK", name)
		} else if strings.Contains(line, "aws-sdk-go-v2/service/ec2") {
			t.Errorf("%s links the EC2 client, which is slow to compile", name)
		}
	}
	if linking == 0 {
		t.Error("the listing does not show even this package linking the SDK")
	}
}
