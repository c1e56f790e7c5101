package intrinsic

import "strings"

// Partition returns the values of AWS::Partition and AWS::URLSuffix in a region.
func Partition(region string) (partition, urlSuffix string) {
	for _, p := range [...]struct{ prefix, partition, suffix string }{
		{"cn-", "aws-cn", "amazonaws.com.cn"},
		{"us-gov-", "aws-us-gov", "amazonaws.com"},
		{"us-iso-", "aws-iso", "c2s.ic.gov"},
		{"us-isob-", "aws-iso-b", "sc2s.sgov.gov"},
		{"eu-isoe-", "aws-iso-e", "cloud.adc-e.uk"},
		{"us-isof-", "aws-iso-f", "csp.hci.ic.gov"},
		{"eusc-de-", "aws-eusc", "amazonaws.eu"},
	} {
		if strings.HasPrefix(region, p.prefix) {
			return p.partition, p.suffix
		}
	}
	return "aws", "amazonaws.com"
}
