<?xml version="1.0"?>
<ruleset name="Flightdeck">
  <rule ref="PSR12">
    <exclude name="PSR1.Files.SideEffects"/>
  </rule>
  <rule ref="Generic.Files.LineLength">
    <properties>
      <property name="lineLimit" value="160"/>
    </properties>
  </rule>
  <rule ref="Generic.PHP.RequireStrictTypes"/>
</ruleset>
