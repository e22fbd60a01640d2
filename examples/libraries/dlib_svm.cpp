// dlib's trainers, with the linear kernel.
// g++ -O1 dlib_svm.cpp -ldlib -lblas -o dlib_svm
// hingecheck check --command './dlib_svm [EPSILON]' --library
#include <dlib/svm.h>

#include <iostream>
#include <nlohmann/json.hpp>

using json = nlohmann::json;
using Row = dlib::matrix<double, 0, 1>;
using Kernel = dlib::linear_kernel<Row>;

dlib::decision_function<Kernel> train(const json& request, double epsilon) {
    std::vector<Row> X;
    for (std::vector<double> row : request["X"]) X.push_back(dlib::mat(row));
    std::vector<double> y = request["y"];
    if (request.value("model", "c-svc") == "svr") {
        dlib::svr_trainer<Kernel> trainer;
        trainer.set_c(request["C"]);
        trainer.set_epsilon_insensitivity(request["epsilon"]);
        trainer.set_epsilon(epsilon);
        return trainer.train(X, y);
    }
    dlib::svm_c_trainer<Kernel> trainer;
    trainer.set_c(request["C"]);
    trainer.set_epsilon(epsilon);
    return trainer.train(X, y);
}

int main(int argc, char** argv) {
    for (std::string line; std::getline(std::cin, line);) {
        json request = json::parse(line), reply;
        try {
            auto model = train(request, argc > 1 ? std::stod(argv[1]) : 1e-3);
            Row w = dlib::zeros_matrix<double>(request["X"][0].size(), 1);
            for (long i = 0; i < model.alpha.size(); i++) w += model.alpha(i) * model.basis_vectors(i);
            reply = {{"w", std::vector<double>(w.begin(), w.end())}, {"b", -model.b}};
        } catch (const std::exception& error) {
            reply = {{"error", error.what()}};
        }
        std::cout << reply << std::endl;
    }
}
