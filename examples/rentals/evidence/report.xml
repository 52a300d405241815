<?xml version="1.0" encoding="UTF-8"?>
<testsuite xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="https://maven.apache.org/surefire/maven-surefire-plugin/xsd/surefire-test-report.xsd" version="3.0.2" name="com.example.rentals.RentalDeskTest" time="0.235" tests="7" errors="1" skipped="0" failures="0">
  <testcase name="chargesByTheDay" classname="com.example.rentals.RentalDeskTest" time="0.072"/>
  <testcase name="everySeventhDayIsFree" classname="com.example.rentals.RentalDeskTest" time="0.005"/>
  <testcase name="backToBackRentalsShareACar" classname="com.example.rentals.RentalDeskTest" time="0.053">
    <error message="Sold out: VAN from 2026-06-04" type="java.lang.IllegalStateException"><![CDATA[java.lang.IllegalStateException: Sold out: VAN from 2026-06-04
	at com.example.rentals.RentalDesk.book(RentalDesk.java:19)
	at com.example.rentals.RentalDeskTest.backToBackRentalsShareACar(RentalDeskTest.java:53)
	at java.base/java.lang.reflect.Method.invoke(Method.java:569)
	at java.base/java.util.ArrayList.forEach(ArrayList.java:1511)
	at java.base/java.util.ArrayList.forEach(ArrayList.java:1511)
]]></error>
  </testcase>
  <testcase name="refusesASizeThatTheFleetLacks" classname="com.example.rentals.RentalDeskTest" time="0.004"/>
  <testcase name="sizesAreBookedApart" classname="com.example.rentals.RentalDeskTest" time="0.003"/>
  <testcase name="booksACarOfTheRightSize" classname="com.example.rentals.RentalDeskTest" time="0.003"/>
  <testcase name="cancellingFreesTheCar" classname="com.example.rentals.RentalDeskTest" time="0.009"/>
</testsuite>
