package com.example.rentals;

import java.util.List;

public class Fleet {
    private final List<Car> cars;

    public Fleet(Car... cars) {
        this.cars = List.of(cars);
    }

    public List<Car> ofSize(Car.Size size) {
        return cars.stream().filter(car -> car.size() == size).toList();
    }
}
