package sam

type tableProps struct {
	TableName                        node `sam:"string|map,pass,given"`
	PrimaryKey                       node `sam:"map:string"`
	ProvisionedThroughput            node `sam:"map:int/map,pass,given"`
	PointInTimeRecoverySpecification node `sam:"pass,given"`
	SSESpecification                 node `sam:"map,global,pass,given"`
	Tags                             node `sam:"map"`
}

func expandSimpleTable(s *scope) {
	p, ok := decode[tableProps](s, "", s.src.props())
	if !ok {
		return
	}
	name, kind := str("id"), str("S")
	if p.PrimaryKey.Given() {
		name, kind = p.PrimaryKey.Get("Name"), p.PrimaryKey.Get("Type")
		if name == nil || kind == nil {
			s.fail(p.PrimaryKey, "PrimaryKey needs a Name and a Type")
		} else if !kind.IsUnknown() && s.oneOf(kind, "PrimaryKey.Type", "String", "Number", "Binary") {
			kind = kind.Derive(kind.Text()[:1])
		}
	}
	key := func(field string, v node) node {
		return list(obj().Set("AttributeName", name).Set(field, v)).At(p.PrimaryKey)
	}
	props := pass(p, s.main(typeTable).props).Set("AttributeDefinitions", key("AttributeType", kind)).
		Set("KeySchema", key("KeyType", str("HASH"))).SetGiven("Tags", tagList(p.Tags))
	if !p.ProvisionedThroughput.Given() {
		props.SetText("BillingMode", "PAY_PER_REQUEST")
	}
}
