"""What `--set NAME=VALUE` can say about a bag."""

MOUNT = "X,Y,Z,YAW,PITCH,ROLL"

MOTION_OPTIONS = {
    "laser": "the LaserScan topic",
    "odometry": "the Odometry topic, or none",
    "imu": "the Imu topic, or none",
    "laser-mount": f"{MOUNT} on the robot, in metres and degrees, in place of tf's",
}
SIGNAL_OPTIONS = {
    "camera": "the image topics, joined by commas, or none",
    "camera-mount": f"{MOUNT} on the robot, in place of tf's; at zero angles it looks forward",
    "wifi": "the WiFi topic, or none",
    "wifi-address": "the field with an access point's address",
    "wifi-strength": "the field with its strength",
    "wifi-unit": "dbm (with or without the minus) or percent",
    "messages": "a package's folder with msg/*.msg, for a bag that does not describe its WiFi message",
}
