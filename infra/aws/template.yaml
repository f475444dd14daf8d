# CloudFormation: Holdup's table, and the least that the Worker needs on it. See docs/history.md.
AWSTemplateFormatVersion: "2010-09-09"
Description: History of Holdup's incidents

Parameters:
  TableName:
    Type: String
    Default: holdup

Resources:
  Table:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      TableName: { Ref: TableName }
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - { AttributeName: pk, AttributeType: S }
        - { AttributeName: sk, AttributeType: S }
        - { AttributeName: activeUntil, AttributeType: "N" }
      KeySchema:
        - { AttributeName: pk, KeyType: HASH }
        - { AttributeName: sk, KeyType: RANGE }
      GlobalSecondaryIndexes:
        - IndexName: activity
          KeySchema:
            - { AttributeName: pk, KeyType: HASH }
            - { AttributeName: activeUntil, KeyType: RANGE }
          Projection:
            ProjectionType: INCLUDE
            NonKeyAttributes: [summary, expiresAt]
      TimeToLiveSpecification: { AttributeName: expiresAt, Enabled: true }

  Policy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Lets Holdup read and write its table, and nothing else
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action:
              - dynamodb:BatchGetItem
              - dynamodb:BatchWriteItem
              - dynamodb:GetItem
              - dynamodb:PutItem
              - dynamodb:Query
            Resource:
              - "Fn::GetAtt": [Table, Arn]
              - "Fn::Join": ["", [{ "Fn::GetAtt": [Table, Arn] }, /index/activity]]

  User:
    Type: AWS::IAM::User
    Properties:
      ManagedPolicyArns: [{ Ref: Policy }]

Outputs:
  UserName:
    Description: Make an access key for this user, and give it to Holdup
    Value: { Ref: User }
