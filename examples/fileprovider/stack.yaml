Parameters:
  Name: {Type: String}
  Greeting: {Type: String}
  Extra: {Type: String, Default: ""}
Conditions:
  HasExtra: !Not [!Equals [!Ref Extra, ""]]
Resources:
  Message:
    Type: Local::Folder::File
    Properties: {Name: !Ref Name, Content: !Ref Greeting}
  Checksum:
    Type: Local::Folder::File
    Properties: {Name: SHA256SUMS, Content: !Sub "${Message.Sha256}  ${Message}\n"}
  ExtraFile:
    Type: Local::Folder::File
    Condition: HasExtra
    DependsOn: Checksum
    Properties: {Name: !Ref Extra}
