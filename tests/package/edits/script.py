"""Run this in the build directory. It prints script.expected."""

import datetime

import tenon

runtime = tenon.Runtime()
plugin = runtime.load("libtracker1.so")
tracker = runtime.create("demo.Tracker")
tracker.feed({"sensor": "lidar", "at": datetime.timedelta(milliseconds=10), "position": [1, 2]})

plugin.reload("libtracker2.so")
reading = tracker.tracks()["lidar"][0]
print(reading.at, list(reading.position), reading.speed, tracker.mode().name)

try:
    tracker.feed({"sensor": "lidar", "at": datetime.timedelta()})
except (tenon.Error, TypeError) as error:
    print("names the missing field:", "position" in str(error))


@runtime.implement("demo.Census/1")
class Guess:
    def count(self) -> int:
        return 99


runtime.load("libplanner2.so")
planner = runtime.create("demo.Planner")
planner.watch(Guess())
print(planner.plan())
