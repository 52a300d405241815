<?xml version="1.0" encoding="UTF-8"?>
<testsuite xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="https://maven.apache.org/surefire/maven-surefire-plugin/xsd/surefire-test-report.xsd" version="3.0.2" name="com.example.rentals.HolidaySeasonTest" time="0.611" tests="9" errors="1" skipped="0" failures="0">
  <testcase name="chargesByTheDay" classname="com.example.rentals.HolidaySeasonTest" time="0.132"/>
  <testcase name="everySeventhDayIsFree" classname="com.example.rentals.HolidaySeasonTest" time="0.039">
    <error message="No price for CP-117" type="java.lang.IllegalArgumentException"><![CDATA[java.lang.IllegalArgumentException: No price for CP-117
	at com.example.rentals.Booking.<init>(Booking.java:6)
	at com.example.rentals.RentalDesk.confirm(RentalDesk.java:27)
	at com.example.rentals.RentalDesk.book(RentalDesk.java:16)
	at com.example.rentals.HolidaySeasonTest.everySeventhDayIsFree(HolidaySeasonTest.java:27)
	at java.base/java.lang.reflect.Method.invoke(Method.java:569)
	at java.base/java.util.ArrayList.forEach(ArrayList.java:1511)
	at java.base/java.util.ArrayList.forEach(ArrayList.java:1511)
]]></error>
  </testcase>
  <testcase name="backToBackRentalsShareACar" classname="com.example.rentals.HolidaySeasonTest" time="0.084"/>
  <testcase name="refusesASizeThatTheFleetLacks" classname="com.example.rentals.HolidaySeasonTest" time="0.036"/>
  <testcase name="refusesADoubleBooking" classname="com.example.rentals.HolidaySeasonTest" time="0.019"/>
  <testcase name="sizesAreBookedApart" classname="com.example.rentals.HolidaySeasonTest" time="0.012"/>
  <testcase name="booksACarOfTheRightSize" classname="com.example.rentals.HolidaySeasonTest" time="0.018"/>
  <testcase name="nothingIsGivenAway" classname="com.example.rentals.HolidaySeasonTest" time="0.015"/>
  <testcase name="cancellingFreesTheCar" classname="com.example.rentals.HolidaySeasonTest" time="0.047"/>
</testsuite>
