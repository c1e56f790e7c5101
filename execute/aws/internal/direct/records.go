package direct

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/aws/internal/apierr"
	"github.com/cfnset/cfnset/execute/provider"
)

type records struct{ client *route53.Client }

type record struct {
	zone, comment string
	set           types.ResourceRecordSet
}

func (r record) String() string {
	name := strings.TrimSpace(canonical(r.set.Name) + " " + sdk.ToString(r.set.SetIdentifier))
	return fmt.Sprintf("the %s record %s in the zone %s", r.set.Type, name, r.zone)
}

var octal = regexp.MustCompile(`\\[0-3][0-7]{2}`)

// canonical returns a domain name in one spelling. Route 53 adds a dot, folds case, and writes a star as \052.
func canonical(name *string) string {
	plain := octal.ReplaceAllStringFunc(sdk.ToString(name), func(escape string) string {
		code, _ := strconv.ParseUint(escape[1:], 8, 8)
		return string([]byte{byte(code)})
	})
	return qualified(plain)
}

func qualified(name string) string { return strings.ToLower(strings.TrimSuffix(name, ".")) + "." }

func (s records) Places(ctx context.Context, properties value.Value) (_ []record, err error) {
	// The API's record has the template's property names, and differs only in how it lists values.
	values := properties.Get("ResourceRecords").Rewrite(func(_ string, v value.Value) value.Value {
		return value.Map().With("Value", v)
	})
	r := record{comment: properties.Get("Comment").Text()}
	if err := value.Decode(properties.With("ResourceRecords", values), &r.set); err != nil {
		return nil, provider.Errorf(provider.InvalidRequest, "%w", err)
	}
	r.set.Name = new(qualified(sdk.ToString(r.set.Name)))
	switch id, name := properties.Get("HostedZoneId").Text(), properties.Get("HostedZoneName").Text(); {
	case (id == "") == (name == ""):
		return nil, provider.Errorf(provider.InvalidRequest, "give exactly one of HostedZoneId and HostedZoneName")
	case id != "":
		r.zone = path.Base(id)
	default:
		r.zone, err = s.zoneNamed(ctx, canonical(&name))
	}
	return []record{r}, err
}

func (s records) zoneNamed(ctx context.Context, name string) (string, error) {
	out, err := s.client.ListHostedZonesByName(ctx, &route53.ListHostedZonesByNameInput{DNSName: &name})
	if err != nil {
		return "", err
	}
	zones := slices.DeleteFunc(out.HostedZones, func(z types.HostedZone) bool { return canonical(z.Name) != name })
	switch len(zones) {
	case 0:
		return "", provider.Errorf(provider.NotFound, "there is no hosted zone named %s", name)
	case 1:
		return path.Base(sdk.ToString(zones[0].Id)), nil
	}
	return "", provider.Errorf(provider.InvalidRequest, "%d hosted zones are named %s: give HostedZoneId", len(zones), name)
}

// find returns what is in r's place, or nil. The listing starts at that place, and is sorted.
func (s records) find(ctx context.Context, r record) (*types.ResourceRecordSet, error) {
	name := canonical(r.set.Name)
	pages := route53.NewListResourceRecordSetsPaginator(s.client,
		&route53.ListResourceRecordSetsInput{HostedZoneId: &r.zone, StartRecordName: r.set.Name, StartRecordType: r.set.Type})
	for near := true; near && pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if apierr.Is(err, "NoSuchHostedZone") {
			break
		} else if err != nil {
			return nil, err
		}
		for _, set := range page.ResourceRecordSets {
			if (record{zone: r.zone, set: set}).String() == r.String() {
				return &set, nil
			}
			near = canonical(set.Name) == name
		}
	}
	return nil, nil
}

func (s records) Look(ctx context.Context, r record) (content, error) {
	switch found, err := s.find(ctx, r); {
	case found == nil:
		return vacant, err
	case value.Equal(normal(*found), normal(r.set)):
		return same, nil
	}
	return different, nil
}

// normal returns a record without what Route 53 spells in its own way.
func normal(set types.ResourceRecordSet) value.Value {
	set.Name = nil
	set.ResourceRecords = slices.SortedFunc(slices.Values(set.ResourceRecords), func(a, b types.ResourceRecord) int {
		return strings.Compare(sdk.ToString(a.Value), sdk.ToString(b.Value))
	})
	if set.AliasTarget != nil {
		alias := *set.AliasTarget
		alias.DNSName, set.AliasTarget = new(canonical(alias.DNSName)), &alias
	}
	v, _ := value.Encode(set) // it is only strings, numbers and booleans
	return v
}

// Change sends one batch, so that a name whose type changes is never without a record.
func (s records) Change(ctx context.Context, fill, empty []record) (string, error) {
	in := &route53.ChangeResourceRecordSetsInput{ChangeBatch: &types.ChangeBatch{}}
	add := func(r record, action types.ChangeAction, set *types.ResourceRecordSet) {
		in.HostedZoneId = &r.zone
		in.ChangeBatch.Changes = append(in.ChangeBatch.Changes, types.Change{Action: action, ResourceRecordSet: set})
		if r.comment != "" {
			in.ChangeBatch.Comment = &r.comment
		}
	}
	for _, r := range empty {
		if found, err := s.find(ctx, r); err != nil { // a delete must repeat the record exactly as it is now
			return "", err
		} else if found != nil {
			add(r, types.ChangeActionDelete, found)
		}
	}
	for _, r := range fill {
		add(r, types.ChangeActionUpsert, &r.set)
	}
	if in.HostedZoneId == nil {
		return "", nil
	}
	out, err := s.client.ChangeResourceRecordSets(ctx, in)
	if err != nil || out.ChangeInfo == nil {
		return "", err
	}
	return sdk.ToString(out.ChangeInfo.Id), nil
}

func (s records) Done(ctx context.Context, pending string) (bool, error) {
	out, err := s.client.GetChange(ctx, &route53.GetChangeInput{Id: &pending})
	return err == nil && out.ChangeInfo != nil && out.ChangeInfo.Status == types.ChangeStatusInsync, err
}
